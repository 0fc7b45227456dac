# The agent of the end-to-end tests. Its argument is a folder, from which it plays the first of the
# scripts ROLE-TASK-ATTEMPT, ROLE-TASK and ROLE that exists. It adds a line to the file "calls" there,
# and keeps its prompt as ROLE-TASK-ATTEMPT.prompt.
#
# Without a script a worker adds a line to TASK.txt, a reviewer passes, and any other role is done.
AGENT=$1
call=$CENTAUR_ROLE-$CENTAUR_TASK-$CENTAUR_ATTEMPT
echo "$CENTAUR_ROLE $CENTAUR_TASK $CENTAUR_ATTEMPT" >>"$AGENT/calls"
cat >"$AGENT/$call.prompt"

result() { printf '[CENTAUR_RESULT] %s\n' "$1"; }
finish() { result '{"status":"done","summary":"done"}'; }
verdict() { result "{\"verdict\":\"$1\",\"reason\":\"${2:-looks right}\"}"; }

# pause NAME makes the file NAME, and waits until the test makes NAME.go.
pause() {
	: >"$AGENT/$1"
	until [ -e "$AGENT/$1.go" ]; do sleep 0.02; done
}

for script in "$call" "$CENTAUR_ROLE-$CENTAUR_TASK" "$CENTAUR_ROLE"; do
	if [ -f "$AGENT/$script" ]; then
		. "$AGENT/$script"
		exit
	fi
done
case $CENTAUR_ROLE in
worker) echo "$CENTAUR_TASK" >>"$CENTAUR_TASK.txt" && finish ;;
validator | reviewer) verdict pass ;;
*) finish ;;
esac
