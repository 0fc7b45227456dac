package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Each script asks centaur what may follow the words typed so far, and falls back on file names.
// The words go to this command, and not to the one being typed, which must never run by completing it.
var completionScripts = map[string]string{
	"bash": `_centaur() {
  local word=${COMP_WORDS[COMP_CWORD]} IFS=$'\n'
  COMPREPLY=($(centaur completion --after -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$word" 2>/dev/null))
}
complete -o default -F _centaur centaur
`,
	"zsh": `#compdef centaur
_centaur() {
  local -a found
  found=(${(f)"$(centaur completion --after -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _centaur ]]; then _centaur; else compdef _centaur centaur; fi
`,
	"fish": `complete -c centaur -a '(centaur completion --after -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'
`,
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print the script that completes centaur's commands in a shell",
		ArgsUsage:   "bash|zsh|fish",
		Description: examples(`eval "$(centaur completion bash)"`, "centaur completion fish | source"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "after", Hidden: true}},
		Action: func(c *cli.Context) error {
			if c.Bool("after") && c.NArg() > 0 {
				for _, word := range completions(c.App, c.Args().Slice()) {
					fmt.Fprintln(c.App.Writer, word)
				}
				return nil
			}
			script, known := completionScripts[c.Args().First()]
			if !known || c.NArg() != 1 {
				return wantArgs(c, 1, 0)
			}
			_, err := io.WriteString(c.App.Writer, script)
			return err
		},
	}
}

// completions returns the commands or flags that the last of words may be the start of.
func completions(app *cli.App, words []string) (found []string) {
	commands, flags, last := app.Commands, app.Flags, len(words)-1
	if last > 0 && takesValue(flags, strings.TrimLeft(words[last-1], "-")) && strings.HasPrefix(words[last-1], "-") {
		return nil
	}
	for _, word := range words[:last] {
		if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(word) }); i >= 0 {
			commands, flags = commands[i].Subcommands, commands[i].VisibleFlags()
		}
	}
	for _, command := range commands {
		if !command.Hidden {
			found = append(found, command.Name)
		}
	}
	if strings.HasPrefix(words[last], "-") {
		for _, flag := range flags {
			found = append(found, "--"+flag.Names()[0])
		}
	}
	return slices.DeleteFunc(found, func(word string) bool { return !strings.HasPrefix(word, words[last]) })
}
