package workspace

// Risk adjusts how a task's risk is scored. What is absent has the default of package risk.
type Risk struct {
	Weights    map[string]float64 `json:"weights,omitempty"`    // risk_level, reversibility, cross_system, skill_count, user_expertise
	Thresholds map[string]float64 `json:"thresholds,omitempty"` // auto, suggest: the highest score of each mode
	Expertise  string             `json:"expertise,omitempty"`  // beginner, intermediate or expert
	Sensitive  []string           `json:"sensitive,omitempty"`  // more paths that a person should confirm
}
