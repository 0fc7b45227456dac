package workspace

// Risk overrides the weights and thresholds by which a task's risk is scored.
type Risk struct {
	Weights    map[string]float64 `json:"weights,omitempty"`
	Thresholds map[string]float64 `json:"thresholds,omitempty"`
}
