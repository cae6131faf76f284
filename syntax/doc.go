// Package syntax finds blocks, outlines and broken structure in source text, with no editor and no cgo.
//
// One table describes the languages. A scanner follows their strings, comments, brackets and keyword pairs line by
// line, and everything else is derived from what it says of each line. Go and JSON are also checked by real parsers.
// Text in any other language is divided by its indentation.
//
// Where the structure is unclear the package says so and does not guess. Its work is bounded by the size of the block
// or the change in question, plus a fixed number of lines around it. Lines count from 0, and it does no I/O.
package syntax
