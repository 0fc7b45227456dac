package risk

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"centaur/workspace/shell"
)

// operations are the programs whose effects outlast a check. One with verbs counts only if an
// argument is one of them.
var operations = []struct {
	programs, verbs string
	harm            harm
	reason          string
}{
	{"git docker podman", "push", critical, "publishes to a remote"},
	{"npm pnpm yarn bun cargo poetry uv twine gem", "publish unpublish upload yank push", critical, "publishes a package"},
	{"terraform tofu pulumi cdk", "apply destroy up deploy", critical, "changes live infrastructure"},
	{"kubectl helm", "delete uninstall drain", critical, "deletes from a cluster"},
	{"aws gcloud az gsutil gh", "delete rm rb terminate-instances delete-stack delete-bucket delete-table delete-db-instance", critical, "deletes a remote resource"},
	{"redis-cli", "flushall flushdb", critical, "destroys data in a database"},
	{"dropdb", "", critical, "destroys data in a database"},
	{"mkfs fdisk parted wipefs shutdown reboot poweroff halt", "", critical, "endangers the machine"},
	{"kubectl helm", "apply create patch replace scale install upgrade rollback", changesOut, "changes a cluster"},
	{"make just npm pnpm yarn fly flyctl vercel netlify firebase serverless wrangler gcloud", "deploy", changesOut, "deploys"},
	{"gh", "merge create close", changesOut, "changes a remote repository"},
	{"deploy deploy.sh ansible-playbook", "", changesOut, "deploys"},
	{"docker podman", "prune", lasting, "deletes containers, images or volumes"},
	{"apt apt-get dnf yum brew systemctl", "install remove purge stop restart disable", lasting, "changes the machine"},
	{"ssh scp sftp aws gcloud az gsutil psql mysql mongosh", "", reachesOut, "reaches another system"},
}

// program notes what one program would do with its arguments.
func (s *script) program(name string, args []string) {
	switch name {
	case "rm", "rmdir", "shred", "unlink":
		s.remove(operands(args), shell.HasFlag(args, "r") || shell.HasFlag(args, "R") || slices.Contains(args, "--recursive"))
	case "find":
		if slices.Contains(args, "-delete") || slices.Contains(args, "rm") {
			s.remove(args[:1], true)
		}
	case "dd":
		for _, arg := range args {
			if target, ok := strings.CutPrefix(arg, "of="); ok {
				s.write(target)
			}
		}
	case "tee", "chmod", "chown":
		for _, target := range operands(args) {
			s.write(target)
		}
	case "curl", "wget":
		s.request(args)
	case "psql", "mysql", "mongosh":
		statements := strings.ToLower(strings.Join(args, " "))
		if slices.ContainsFunc([]string{"drop ", "truncate ", "delete from", ".drop"}, func(verb string) bool { return strings.Contains(statements, verb) }) {
			s.add(critical, "destroys data in a database")
		}
	}
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	rehearsal := slices.ContainsFunc(args, func(arg string) bool {
		return oneOf(arg, "--dry-run --dry-run=client --dry-run=server --help --version")
	})
	for _, op := range operations {
		isVerb := func(arg string) bool { return oneOf(strings.ToLower(arg), op.verbs) }
		if !rehearsal && oneOf(name, op.programs) && (op.verbs == "" || slices.ContainsFunc(args, isVerb)) {
			s.add(op.harm, op.reason)
			return
		}
	}
}

// resolve returns a path as seen from the workspace.
func (s *script) resolve(target string) string {
	if strings.IndexAny(target, "/~$") == 0 {
		return path.Clean(target)
	}
	return path.Join(s.dir, target)
}

// remove notes deletions outside the checkout, which is thrown away, and the temporary folders.
func (s *script) remove(targets []string, recursive bool) {
	for _, target := range targets {
		target = s.resolve(target)
		temporary := under(target, "/tmp /var/tmp /var/folders /private/tmp") && !oneOf(target, "/tmp /tmp/*")
		outside := strings.IndexAny(target, "/~") == 0 && !temporary || under(target, "..")
		switch {
		case outside && recursive:
			s.add(critical, "deletes "+target+", outside the workspace, with all that is in it")
		case outside:
			s.add(lasting, "deletes "+target+", outside the workspace")
		case recursive && strings.HasPrefix(target, unknown):
			s.add(lasting, "deletes a folder that is not known until it runs")
		}
	}
}

func (s *script) write(target string) {
	target = s.resolve(target)
	disk := slices.ContainsFunc([]string{"/dev/sd", "/dev/nvme", "/dev/vd", "/dev/disk"}, func(p string) bool { return strings.HasPrefix(target, p) })
	if disk || target == "/" || under(target, "/etc /usr /bin /boot ~/.ssh ~/.bashrc ~/.zshrc ~/.profile ~/.gitconfig") {
		s.add(critical, "changes "+target)
	}
}

func (s *script) request(args []string) {
	sends := func(arg string) bool {
		return oneOf(strings.TrimPrefix(arg, "-X"), "POST PUT PATCH DELETE -d -F -T --json --form --upload-file") ||
			strings.HasPrefix(arg, "--data") || strings.HasPrefix(arg, "--post-")
	}
	switch {
	case onlyLocal(args):
	case slices.ContainsFunc(args, sends):
		s.add(changesOut, "sends data to another machine")
	default:
		s.add(reachesOut, "reaches another machine")
	}
}

// onlyLocal reports whether the arguments name this machine, and no other.
func onlyLocal(args []string) bool {
	local := false
	for _, arg := range args {
		isURL := strings.Contains(arg, "://")
		if !isURL {
			arg = "http://" + arg
		}
		u, err := url.Parse(strings.ReplaceAll(arg, unknown, "0"))
		here := err == nil && oneOf(u.Hostname(), "localhost 127.0.0.1 ::1 0.0.0.0")
		if isURL && !here {
			return false
		}
		local = local || here
	}
	return local
}

// under reports whether target is, or lies within, one of the space-separated folders.
func under(target, folders string) bool {
	return slices.ContainsFunc(strings.Fields(folders), func(folder string) bool { return strings.HasPrefix(target+"/", folder+"/") })
}
