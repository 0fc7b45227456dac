package workspace

// SpecInjection says which specs and documents reach which role.
type SpecInjection struct {
	MaxContentLength int `json:"maxContentLength,omitempty"`
}

// A Link shares another workspace's knowledge, read-only.
type Link struct {
	Name  string   `json:"name"`
	Path  string   `json:"path"`
	Share []string `json:"share,omitempty"`
}
