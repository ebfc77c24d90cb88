package cli

// decided reports a person's decision.
func (a *app) decided(action, ref, message string) error {
	if a.json {
		return printJSON(a.stdout, map[string]string{"kind": "decision", "action": action, "ref": ref, "message": message})
	}
	a.say("%s", message)
	return nil
}
