// Package document holds a text in chunks of lines, and follows each line through changes.
//
// A [Document] never changes. An edit returns a new one that shares every chunk the edit did not touch, so an edit
// costs the same in a file of any size and any goroutine may keep a snapshot.
//
// An [ID] stands for one line with one exact text. The line keeps it wherever it moves, loses it when it is changed
// or deleted, and gets it back when the same text is restored in the same place. An ID never passes to a twin. What
// has gone leaves a [Tombstone], which says where it was and when it went.
//
// Lines count from 0 here. The package does no I/O and knows no LSP types; it alone counts UTF-16 and UTF-32 columns.
package document
