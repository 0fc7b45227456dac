package skills

import (
	"os"
	"path/filepath"

	"centaur/workspace"
)

// skillFolders hold a folder for each skill, in each of the places.
var skillFolders = []string{".claude/skills", ".agents/skills"}

// Folders returns the folders that an agent must be able to read to use the workspace's skills.
// A link is among them only if it leads to a skill, since an agent may have committed it.
func Folders(w workspace.Workspace) (folders []string) {
	for _, place := range places(w) {
		for _, name := range skillFolders {
			dir := filepath.Join(place, name)
			entries, _ := os.ReadDir(dir) // a missing folder has no skills
			target, _ := filepath.EvalSymlinks(dir)
			if target == dir {
				folders = append(folders, dir)
			}
			for _, entry := range entries {
				skill := filepath.Join(dir, entry.Name())
				if (target != dir || entry.Type()&os.ModeSymlink != 0) && isFile(filepath.Join(skill, "SKILL.md")) {
					folders = append(folders, skill)
				}
			}
		}
	}
	return folders
}
