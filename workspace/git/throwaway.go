package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Loan is what a throw-away .git borrows from the real one, besides its objects.
// It has no remotes and no branches, so nothing there can push or move them.
type Loan struct {
	config, tags, shallow string
}

// configEscapes makes text fit to stand between quotes in a config file.
var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Loan reads the tags, and the settings that say how files are committed.
func (r *Repo) Loan() (Loan, error) {
	var loan Loan
	loan.config = "[core]\nrepositoryformatversion = 0\n[gc]\nauto = 0\n[commit]\ngpgSign = false\n"
	if r.format != "sha1" {
		loan.config += "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectFormat = " + r.format + "\n"
	}
	settings, _ := r.Run("config", "--local", "-z", "--get-regexp", `^(user\.(name|email)|core\.(autocrlf|eol|filemode|symlinks|ignorecase)|filter\..*)$`)
	quote := configEscapes.Replace
	for _, setting := range fields(settings) {
		key, value, _ := strings.Cut(setting, "\n")
		last := strings.LastIndexByte(key, '.')
		section := key[:last]
		if name, sub, ok := strings.Cut(section, "."); ok {
			section = name + ` "` + quote(sub) + `"`
		}
		loan.config += fmt.Sprintf("[%s]\n%s = \"%s\"\n", section, key[last+1:], quote(value))
	}
	shallow, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	tags, err := r.Run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	if loan.shallow = string(shallow); tags != "" {
		loan.tags = tags + "\n"
	}
	return loan, err
}

// WithoutHistory returns the loan with no tag that would lead to earlier commits.
func (l Loan) WithoutHistory() Loan { return Loan{config: l.config} }

// Lend gives the checkout a fresh throw-away .git, with a branch of the given name at head.
// It is for the tools that run there: the engine never reads it.
func (c *Checkout) Lend(loan Loan, branch, head string) error {
	dir, ref := filepath.Join(c.Dir, ".git"), Heads+cmp.Or(branch, "main")
	index, err := os.ReadFile(c.index())
	info, statErr := os.Stat(c.index())
	if err := errors.Join(err, statErr, os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o777),
		os.Mkdir(filepath.Join(dir, "refs"), 0o777), os.Mkdir(filepath.Join(dir, "info"), 0o777)); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"HEAD":                    "ref: " + ref + "\n",
		"packed-refs":             head + " " + ref + "\n" + loan.tags,
		"config":                  loan.config,
		"shallow":                 loan.shallow,
		"index":                   string(index),
		"objects/info/alternates": filepath.Join(c.repo.CommonDir, "objects") + "\n",
	} {
		if content != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
		}
	}
	// Git trusts a file's times only if they are earlier than those of the index.
	return errors.Join(err, os.Chtimes(filepath.Join(dir, "index"), info.ModTime(), info.ModTime()))
}
