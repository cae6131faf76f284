package edits

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxOps is the most ops that a patch may hold.
	MaxOps = 100_000
	// MaxPieces is the most lines and JSON tokens that a patch may hold. Each takes far more memory than its few bytes.
	MaxPieces = 2_000_000
)

// CheckSize refuses JSON that holds more than [MaxPieces], before any of it is decoded.
func CheckSize(data []byte) error {
	if len(data) <= MaxPieces {
		return nil
	}
	return checkPieces(countPieces(data))
}

func checkPieces(count int) error {
	if count > MaxPieces {
		return Refuse(TooLarge, "The request holds over %d lines and JSON tokens. Split it.", MaxPieces)
	}
	return nil
}

// countPieces stops once it is past the limit. It looks into strings, which may hold lines or more JSON.
func countPieces(data []byte) (count int) {
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data)); count <= MaxPieces; count++ {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() == '"' {
			text := token.String()
			count += strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
			if startsLikeJSON(text) {
				count += countPieces([]byte(text))
			}
		}
	}
	return count
}

func startsLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.ContainsAny(text[:1], `[{"`)
}
