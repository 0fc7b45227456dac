package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A module is a submodule of a checkout.
type module struct {
	*Checkout        // nil if the person has not checked it out; setup may then clone it
	path      string // from the root of the outer checkout
	commit    string
}

// gitlinks returns the submodules of a tree.
func (r *Repo) gitlinks(tree string) ([]File, error) {
	if list, err := r.Lookup(tree, ".gitmodules"); err != nil || !list.Exists() {
		return nil, err
	}
	files, err := r.Files(tree)
	return slices.DeleteFunc(files, func(f File) bool { return f.Mode != Gitlink }), err
}

// submodule returns the repository that the person has checked out at a path, or nil. It is closed with r.
func (r *Repo) submodule(path string) (*Repo, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if open := r.submodules[path]; open != nil {
		return open, nil
	}
	if _, err := os.Stat(filepath.Join(r.Root, path, ".git")); err != nil {
		return nil, nil
	}
	inner, err := Open(filepath.Join(r.Root, path))
	if err != nil {
		return nil, err
	}
	r.submodules[path] = inner
	return inner, nil
}

// findModules makes c.modules those of a tree, and returns the paths of those that it no longer has.
func (c *Checkout) findModules(tree string) (gone []string, err error) {
	links, err := c.repo.gitlinks(tree)
	if err != nil {
		return nil, err
	}
	known := map[string]*Checkout{}
	for _, m := range c.modules {
		known[m.path] = m.Checkout
		if !slices.ContainsFunc(links, func(link File) bool { return link.Path == m.path }) && c.isFolder(m.path) {
			gone = append(gone, m.path)
		}
	}
	c.modules = nil
	for _, link := range links {
		repo, err := c.repo.submodule(link.Path)
		if err != nil {
			return nil, err
		}
		inner := known[link.Path]
		if inner == nil && repo != nil {
			inner = &Checkout{Dir: filepath.Join(c.Dir, link.Path), repo: repo, home: filepath.Join(c.home, "modules", link.Path)}
		}
		c.modules = append(c.modules, module{inner, link.Path, link.ID})
	}
	return gone, nil
}

// isFolder reports whether a path of the checkout is a folder that no link leads to.
func (c *Checkout) isFolder(name string) bool {
	for ; name != "."; name = filepath.Dir(name) {
		if info, err := os.Lstat(filepath.Join(c.Dir, name)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// filledModules returns the submodules whose files come from the person's repositories, each with its share of c.Spared.
func (c *Checkout) filledModules() (filled []module) {
	for _, m := range c.modules {
		if m.Checkout == nil || !c.isFolder(m.path) {
			continue
		}
		m.Spared = nil
		for _, name := range c.Spared {
			if inner, ok := strings.CutPrefix(name, m.path+"/"); ok {
				m.Spared = append(m.Spared, inner)
			}
		}
		filled = append(filled, m)
	}
	return filled
}

// outer returns paths of the submodule as paths of the checkout around it.
func (m module) outer(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, m.path+"/"+name)
	}
	return paths
}

// fillModules writes the files of each submodule that the person has checked out.
func (c *Checkout) fillModules() error {
	for _, m := range c.filledModules() {
		tree, err := m.repo.TreeOf(m.commit)
		if err != nil {
			return fmt.Errorf("the submodule %s lacks the commit that the branch names\nnext: git submodule update --recursive", m.path)
		}
		if err := os.MkdirAll(m.home, 0o700); err != nil {
			return err
		}
		m.unlock()
		if err := m.fill(tree); err != nil {
			return err
		}
	}
	return nil
}
