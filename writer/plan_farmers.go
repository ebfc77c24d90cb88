package writer

// Farmers returns everyone whom applying the plan may change, with or without a proposal.
func (p *Plan) Farmers() []string {
	if p == nil {
		return nil
	}
	var farmers []string
	for _, planned := range p.sorted().Farmers {
		farmers = append(farmers, planned.Farmer)
	}
	return farmers
}
