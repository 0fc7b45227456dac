#compdef centaur
_centaur() {
  local -a found
  found=(${(f)"$(centaur completion --after -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _centaur ]]; then _centaur; else compdef _centaur centaur; fi
