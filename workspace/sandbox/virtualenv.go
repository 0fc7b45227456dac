package sandbox

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// extendVirtualenv makes dir a virtualenv that has the programs and sees the packages of another.
// What pip installs there comes first, and the original stays as it is.
func extendVirtualenv(original, dir string) error {
	settings, err := os.ReadFile(filepath.Join(original, "pyvenv.cfg"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // steps write here, so their links must not lead outside
	if err != nil {
		return err
	}
	defer root.Close()
	files := map[string][]byte{"pyvenv.cfg": settings}
	sites, _ := fs.Glob(os.DirFS(original), "lib/*/site-packages") // the pattern is well-formed
	for _, site := range sites {
		// Python reads path files in the order of their names, and the original's packages are to come last.
		files[site+"/~original.pth"] = fmt.Appendf(nil, "import site; site.addsitedir(%+q)\n", filepath.Join(original, site))
	}
	for name, data := range files {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, data, 0o666); err != nil {
			return err
		}
	}
	_ = root.Symlink("lib", "lib64") // some systems look there; it may exist already
	return addPrograms(root, original)
}

// addPrograms gives a virtualenv the programs of the original that it lacks. A script names its Python by the full path.
func addPrograms(root *os.Root, original string) error {
	if err := root.MkdirAll("bin", 0o777); err != nil {
		return err
	}
	for _, name := range NamesIn(filepath.Join(original, "bin")) {
		name = "bin/" + name
		if _, err := root.Lstat(name); err == nil {
			continue
		}
		var err error
		if source := filepath.Join(original, name); isScript(source) {
			err = copyScript(root, name, original)
		} else {
			err = root.Symlink(source, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isScript(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, 2)
	_, err = f.Read(start)
	return err == nil && string(start) == "#!"
}

func copyScript(root *os.Root, name, original string) error {
	script, err := os.ReadFile(filepath.Join(original, name))
	if err != nil {
		return err
	}
	return root.WriteFile(name, bytes.Replace(script, []byte(original+"/bin/"), []byte(root.Name()+"/bin/"), 1), 0o777)
}

// withVirtualenv returns an environment in which the virtualenv dir is active in place of the original.
func withVirtualenv(env environment, original, dir string) environment {
	paths := filepath.SplitList(env.get("PATH"))
	if i := slices.Index(paths, filepath.Join(original, "bin")); i >= 0 {
		paths = slices.Insert(paths, i, dir+"/bin")
	}
	return append(env, "VIRTUAL_ENV="+dir, "PATH="+strings.Join(paths, ":"))
}
