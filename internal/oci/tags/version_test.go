package tags

import "testing"

func TestIsLower(t *testing.T) {
	for _, pair := range [][2]string{
		{"0.3", "0.8"}, {"0.9", "0.10"}, {"6", "7"}, {"v1.2.3", "v1.10.0"}, {"7.2-alpine", "7.4-alpine"},
		{"1.0.0-debian-12-r9", "1.0.0-debian-12-r10"}, {"release-9", "release-10"}, {"1.02", "1.3"},
		{"1.99999999999999999999", "1.100000000000000000000"},
	} {
		if !IsLower(pair[0], pair[1]) || IsLower(pair[1], pair[0]) {
			t.Errorf("%s is not below %s", pair[0], pair[1])
		}
	}
}

func TestTagsThatHaveNoOrder(t *testing.T) {
	for _, pair := range [][2]string{
		{"1.2", "1.2"}, {"1.2", "1.02"}, {"1.2", "1.2.3"}, {"v1.2", "1.3"}, {"1.2", "1.3-alpine"}, {"latest", "1"}, {"", "1"},
		{"1234567", "7654321"}, {"1a23456", "9a11111"}, {"a123", "a456"}, {"sha-0000001", "sha-0000002"}, {"main", "main"},
	} {
		if IsLower(pair[0], pair[1]) || IsLower(pair[1], pair[0]) {
			t.Errorf("%q and %q have an order", pair[0], pair[1])
		}
	}
}
