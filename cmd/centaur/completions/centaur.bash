_centaur() {
  local word=${COMP_WORDS[COMP_CWORD]} IFS=$'\n'
  COMPREPLY=($(centaur completion --after -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$word" 2>/dev/null))
}
complete -o default -F _centaur centaur
