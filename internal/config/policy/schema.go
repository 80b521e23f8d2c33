package policy

// Schema is the part of JSON Schema that the policy format needs.
type Schema struct {
	Dialect              string            `json:"$schema,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
	Type                 []string          `json:"type,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Const                *bool             `json:"const,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Minimum              *int              `json:"minimum,omitempty"`
	AnyOf                []Schema          `json:"anyOf,omitempty"`
	Items                *Schema           `json:"items,omitempty"`
	MinItems             int               `json:"minItems,omitempty"`
	Properties           map[string]Schema `json:"properties,omitempty"`
	PatternProperties    map[string]Schema `json:"patternProperties,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
	Required             []string          `json:"required,omitempty"`
}

// JSONSchema describes the policy file for editors. The loader also refuses
// contradictions between keys, which the schema does not express.
func JSONSchema() Schema {
	schema := policyFormat(allKeys).schema.orNull()
	schema.Dialect = "http://json-schema.org/draft-07/schema#"
	schema.Title = "pinfloat policy"
	schema.Description = "What pinfloat rewrites and checks in rendered Kubernetes manifests."
	return schema
}

// orNull allows null, which means absent.
func (s Schema) orNull() Schema {
	null := Schema{Type: []string{"null"}}
	switch {
	case s.Type != nil:
		s.Type = append(s.Type[:len(s.Type):len(s.Type)], "null")
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf[:len(s.AnyOf):len(s.AnyOf)], null)
	default:
		s.AnyOf, s.Enum = []Schema{{Enum: s.Enum}, null}, nil
	}
	return s
}
