package knowledge

import (
	"os"
	"path/filepath"
	"strings"

	"centaur/workspace"
)

// Sources returns the files and folders that Select reads, by their full paths.
func Sources(w workspace.Workspace, config workspace.Config) (paths []string) {
	s := open(w, config)
	for _, o := range s.origins {
		for _, name := range []string{workspace.SpecsDir, workspace.KnowhowDir, workspace.LessonsFile} {
			if o.resolve(name).err == nil {
				paths = append(paths, filepath.Join(o.dir, name))
			}
		}
	}
	for _, name := range documents(config.SpecInjection) {
		o, inside := s.locate(strings.ReplaceAll(name, `\`, "/"))
		f := o.resolve(inside)
		if info, err := os.Stat(f.real); err == nil && !info.IsDir() {
			paths = append(paths, filepath.Join(o.dir, inside))
		}
	}
	return paths
}
