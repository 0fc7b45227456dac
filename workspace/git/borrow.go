package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Borrowed is a person's working tree while it holds other files than theirs. Unlike a Checkout it
// never removes a file that it has not stored, and leaves alone what git ignores, submodules and
// nested repositories. It is not safe for concurrent use.
type Borrowed struct {
	Receipt
	files *Checkout
}

// A Receipt is all that it takes to give a working tree back. Save it before the first Fill.
type Receipt struct {
	Head   string   `json:"head"`
	Theirs string   `json:"theirs"` // the tree of the person's files
	Exempt []string `json:"exempt"` // tracked or not, these paths stay as they are and are in no tree
	Spared []string `json:"spared"` // as in a Checkout
}

// Borrow stores the files of the working tree, and changes none. The folder home is the caller's alone.
func (r *Repo) Borrow(home string, exempt, spared []string) (*Borrowed, error) {
	b := r.Reclaim(home, Receipt{Exempt: exempt, Spared: slices.Clone(spared)})
	for _, name := range exempt {
		b.Spared = append(b.Spared, name, name+"/")
	}
	var err error
	if b.Head, err = r.Resolve("HEAD"); err != nil {
		return nil, err
	}
	head, err := b.Strip(b.Head)
	if err = cmp.Or(err, os.MkdirAll(home, 0o700)); err != nil {
		return nil, err
	}
	b.files.unlock()
	if _, err := b.files.git("", "read-tree", "--reset", head); err != nil {
		return nil, err
	}
	if b.Theirs, err = b.Snapshot(); err != nil {
		return nil, err
	}
	if _, err := b.Spare(); err != nil { // an ignored file must stay unseen under any other .gitignore too
		return nil, err
	}
	err = b.backUp()
	// Git replaces an index and never rewrites it, so a link keeps what is staged now.
	_ = os.Remove(b.staged())
	if unlinked := os.Link(filepath.Join(r.GitDir, "index"), b.staged()); !errors.Is(unlinked, fs.ErrNotExist) {
		err = cmp.Or(err, unlinked)
	}
	return b, err
}

// Reclaim returns the working tree that a process borrowed and did not give back.
func (r *Repo) Reclaim(home string, receipt Receipt) *Borrowed {
	return &Borrowed{receipt, &Checkout{Dir: r.Root, repo: r, home: home}}
}

func (b *Borrowed) staged() string { return filepath.Join(b.files.home, "staged") }

func (b *Borrowed) path(name string) string { return filepath.Join(b.files.Dir, name) }

func (b *Borrowed) aside(name string) string { return filepath.Join(b.files.home, "yours", name) }

// Strip returns the tree of a revision, without the exempt paths.
func (b *Borrowed) Strip(revision string) (string, error) {
	tree, err := b.files.repo.TreeOf(revision)
	if err != nil {
		return "", err
	}
	var removals []Change
	for _, name := range b.Exempt {
		removals = append(removals, Change{Path: name})
	}
	return b.files.repo.Edit(tree, removals)
}

func (b *Borrowed) scan(options ...string) (changed, untracked []string, err error) {
	b.files.Spared = b.Spared
	return b.files.scan(append(options, "--ignore-submodules=all")...)
}

// Spare adds every file that is now untracked or ignored to those spared, and returns those that are new.
// A folder that holds a spared file is not new, though a rule that ignores it may be.
func (b *Borrowed) Spare() ([]string, error) {
	_, found, err := b.scan("--ignored=matching")
	earlier := b.Spared
	b.Spared = append(b.Spared, found...)
	return slices.DeleteFunc(found, func(name string) bool {
		return strings.HasSuffix(name, "/") && slices.ContainsFunc(earlier, func(spared string) bool { return strings.HasPrefix(spared, name) })
	}), err
}

// Snapshot stores the files as they are and returns their tree.
func (b *Borrowed) Snapshot() (string, error) {
	b.files.unlock()
	changed, untracked, err := b.scan()
	if err != nil {
		return "", err
	}
	if err := b.files.stageInOrder(append(changed, untracked...)); err != nil {
		return "", err
	}
	return b.files.git("", "write-tree")
}

// uncommitted returns the regular files of the person's that are not as they were committed.
func (b *Borrowed) uncommitted() ([]Change, error) {
	head, err := b.Strip(b.Head)
	if err != nil {
		return nil, err
	}
	changes, err := b.files.repo.Diff(head, b.Theirs)
	return slices.DeleteFunc(changes, func(c Change) bool { return !c.New.IsFile() }), err
}

// Fill puts the files of a stripped tree in the place of the person's.
func (b *Borrowed) Fill(tree string) error {
	changes, err := b.files.repo.Diff(b.Theirs, tree)
	uncommitted, otherErr := b.uncommitted()
	if err = cmp.Or(err, otherErr); err != nil {
		return err
	}
	for _, c := range changes {
		if c.New.Exists() && slices.ContainsFunc(b.Spared, func(spared string) bool { return b.collides(c.Path, spared) }) {
			return fmt.Errorf("the task has a file %s, and so do you, outside git\nnext: move yours away, then centaur run", c.Path)
		}
	}
	// Git keeps neither permissions nor, under some settings, line ends. Where a move fails, its copy serves.
	for _, c := range uncommitted {
		if wanted, _ := b.files.repo.Lookup(tree, c.Path); wanted != c.New && os.MkdirAll(filepath.Dir(b.aside(c.Path)), 0o700) == nil {
			_ = os.Rename(b.path(c.Path), b.aside(c.Path))
		}
	}
	return b.Reset(tree)
}

// collides reports whether writing a file would destroy a spared one.
func (b *Borrowed) collides(name, spared string) bool {
	spared = strings.TrimSuffix(spared, "/")
	if !strings.HasPrefix(name+"/", spared+"/") && !strings.HasPrefix(spared, name+"/") {
		return false
	}
	stored, _ := b.files.repo.Lookup(b.Theirs, name)
	_, err := os.Lstat(b.path(name))
	return !errors.Is(err, fs.ErrNotExist) && (!stored.Exists() || stored.Mode == Folder)
}

// Reset makes the files that were last filled in or snapshotted those of a stripped tree.
func (b *Borrowed) Reset(tree string) error {
	before, err := b.files.git("", "write-tree")
	if err != nil {
		return err
	}
	changes, err := b.files.repo.Diff(before, tree)
	if err != nil || len(changes) == 0 {
		return err
	}
	var remove, write []string
	for _, c := range changes {
		switch {
		case c.New.Exists() && c.New.Mode != Gitlink:
			write = append(write, c.Path)
		case c.Old.Exists() && c.Old.Mode != Gitlink:
			remove = append(remove, c.Path)
		}
	}
	if _, err := b.files.git("", "read-tree", "--reset", tree); err != nil {
		return err
	}
	if err := replaceFiles(b.files.git, b.files.Dir, remove, write); err != nil {
		_, undoErr := b.files.git("", "read-tree", "--reset", before)
		return errors.Join(err, undoErr)
	}
	return nil
}

// Return gives the person their files and their index back, once a Snapshot has stored what is there now.
// If HEAD has moved meanwhile, their uncommitted changes are made to the new commit. It can be repeated.
func (b *Borrowed) Return() error {
	repo := b.files.repo
	head, err0 := repo.Resolve("HEAD")
	before, err1 := b.Strip(b.Head)
	now, err2 := b.Strip("HEAD")
	uncommitted, err3 := b.uncommitted()
	if err := cmp.Or(err0, err1, err2, err3); err != nil {
		return err
	}
	tree, _, err := repo.Merge(before, now, b.Theirs)
	if err == nil {
		err = b.Reset(tree)
	}
	if err != nil {
		return err
	}
	for _, c := range uncommitted {
		if merged, _ := repo.Lookup(tree, c.Path); merged == c.New && os.Rename(b.aside(c.Path), b.path(c.Path)) == nil {
			_ = os.Chtimes(b.path(c.Path), time.Time{}, time.Now()) // what was built meanwhile is not of this file
		}
	}
	if head == b.Head {
		_ = os.Rename(b.staged(), filepath.Join(repo.GitDir, "index")) // it is gone if this was done before
	}
	return errors.Join(os.RemoveAll(b.staged()), os.RemoveAll(b.aside("")), os.RemoveAll(b.backup("")))
}

// refusal is a hook that lets no ref move.
const refusal = `#!/bin/sh
test "$1" != prepared || { echo 'centaur: leave commits and branches alone; the engine commits what passes' >&2; exit 1; }
`

// Restraint returns the variable under which git moves no ref of this repository, and works as usual in any other.
func (b *Borrowed) Restraint() (string, error) {
	home := b.files.home
	config := fmt.Sprintf("[core]\nhooksPath = \"%s\"\n", configEscapes.Replace(home))
	err := errors.Join(os.WriteFile(filepath.Join(home, "reference-transaction"), []byte(refusal), 0o700), os.WriteFile(filepath.Join(home, "config"), []byte(config), 0o600))
	pattern := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(b.files.repo.GitDir)
	quote := strings.NewReplacer("'", `'\''`).Replace
	const name = "GIT_CONFIG_PARAMETERS"
	return name + "=" + strings.TrimSpace(fmt.Sprintf("%s 'includeIf.gitdir:%s.path'='%s/config'", os.Getenv(name), quote(pattern), quote(home))), err
}
