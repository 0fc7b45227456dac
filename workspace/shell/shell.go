// Package shell reads the commands that people and agents write as checks.
//
// [Argv] runs a command so that no failure in it is lost, [HiddenFailures] finds those that the
// command itself throws away, and [Recognize] tells a command from other text.
package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand bounds how deeply a command can nest, and with that the parser's stack.
const maxCommand = 16 << 10

// ErrTooLong is the error for a command that Parse does not read.
var ErrTooLong = fmt.Errorf("this command is longer than %d KiB; move it to a script", maxCommand>>10)

// Parse reads a command in a dialect. Nothing is executed.
func Parse(command string, dialect syntax.LangVariant) (*syntax.File, error) {
	if len(command) > maxCommand {
		return nil, ErrTooLong
	}
	return syntax.NewParser(syntax.Variant(dialect)).Parse(strings.NewReader(command), "")
}

// parseAny reads a command as sh does or, failing that, as bash does, and names the shell that it needs.
func parseAny(command string) (file *syntax.File, shell string, err error) {
	file, err = Parse(command, syntax.LangPOSIX)
	if err == nil {
		return file, "sh", nil
	}
	file, err = Parse(command, syntax.LangBash)
	return file, "bash", err
}
