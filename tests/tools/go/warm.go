// Package warm exists so that a test of it fills the build cache.
package warm

func One() int { return 1 }
