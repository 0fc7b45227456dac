package roles

// A Topic is what decides the knowledge in a prompt, beside the role.
type Topic struct {
	Task  string // its id; "" where the supervisor works on the whole plan
	Text  string
	Scope []string
}

// Topic returns that of the prompt that [Engine.Prompt] would return.
func (e *Engine) Topic(role, id string) (Topic, error) {
	d, err := e.read()
	if err != nil {
		return Topic{}, err
	}
	j, t, err := e.rehearse(d, role, id)
	if err != nil {
		return Topic{}, err
	}
	if j.id == planningID {
		return Topic{Text: j.topic(t)}, nil
	}
	return Topic{j.id, j.topic(t), j.task.Allowed}, nil
}
