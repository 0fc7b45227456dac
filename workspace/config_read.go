package workspace

import (
	"encoding/json"
	"errors"
	"io/fs"

	"centaur/workspace/text"
)

// Config reads project.json afresh. A workspace without one has the defaults.
func (w Workspace) Config() (Config, error) {
	src, err := text.Read(w.Path(ConfigFile))
	if errors.Is(err, fs.ErrNotExist) {
		return DefaultConfig(), nil
	}
	if err != nil {
		return Config{}, err
	}
	config, problems := ParseConfig(src)
	return config, problems.Err()
}

// ParseConfig reads the text of a project.json over the defaults.
func ParseConfig(src string) (Config, text.Problems) {
	config := DefaultConfig()
	if err := json.Unmarshal([]byte(src), &config); err != nil {
		return config, text.Problems{{File: ConfigFile, Line: 1, Col: 1, Rule: "syntax", Message: err.Error()}}
	}
	return config, nil
}
