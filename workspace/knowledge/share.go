package knowledge

import (
	"fmt"
	"path/filepath"
	"slices"

	"centaur/workspace"
)

// follow returns the origin that a link leads to.
func follow(w workspace.Workspace, link workspace.Link) (origin, error) {
	if link.Name == "" || link.Name == userOrigin {
		return origin{}, fmt.Errorf("a link cannot be named %q", link.Name)
	}
	dir := link.Path
	if !filepath.IsAbs(dir) {
		dir = w.Path(dir)
	}
	other, err := workspace.At(dir)
	switch {
	case err != nil:
		return origin{}, fmt.Errorf("there is no folder %s", link.Path)
	case other == w:
		return origin{}, fmt.Errorf("%s is this workspace", link.Path)
	case !other.Has(workspace.ControlDir):
		return origin{}, fmt.Errorf("%s is not a workspace: it has no %s folder", link.Path, workspace.ControlDir)
	}
	kinds, err := sharedKinds(link.Share)
	return origin{link.Name, other.Dir, kinds}, err
}

func sharedKinds(share []string) ([]Kind, error) {
	names, kinds := []string{"spec", "knowhow", "domain"}, []Kind{KindSpec, KindKnowhow, KindTerm}
	if len(share) == 0 {
		return kinds, nil
	}
	var shared []Kind
	for _, name := range share {
		at := slices.Index(names, name)
		if at < 0 {
			return nil, fmt.Errorf("%q cannot be shared; choose among spec, knowhow and domain", name)
		}
		shared = append(shared, kinds[at])
	}
	return shared, nil
}
