// Package document holds a text in chunks of lines, and follows each line through changes.
//
// A [Document] never changes. An edit returns a new one that shares every chunk the edit did not touch, so an edit
// costs the same in a file of any size and any goroutine may keep a snapshot.
//
// An [ID] stands for one line with one exact text. It never passes to a twin, which is another line with the same text.
// A line that has gone leaves a [Tombstone], which says where it was and when it went.
//
// Lines count from 0 here. The package does no I/O and knows no LSP types; it alone counts UTF-16 and UTF-32 columns.
//
// # How lines are followed
//
// Each rule has cases under its number in TestFollowerRules. In the examples, a slash stands for a line break.
//
// Where an editor says which range it replaced:
//
//  1. A line whose text lies outside the range keeps its ID, even if the range takes its line break.
//     In "a/b", replacing the break by "/a/" gives "a/a/b", where the first a is the old one.
//  2. A line that is edited loses its ID, and no copy that the same edit makes takes it.
//     In "a", typing "b/a" at the end gives "ab/a", and the old line is the changed first one.
//  3. A line gets its ID back when its own characters make up a whole line again.
//     "a/b" is joined to "ab" and split to "a/b", and both lines are the old ones.
//
// Inside a replaced range, and where only two whole texts are known:
//
//  4. A line keeps its ID only if every longest common subsequence agrees on where it went.
//     From "a/x/x/b" to "a/x/b", neither x is followed.
//  5. A short run of common lines amid changed text is not followed if those lines have gained or lost twins.
//     From "a/b/}/c/d" to "a/B/}/C/}/d", the brace is not followed.
//  6. A line does not pass to another block, as told by indentation. A block whose header has changed is the same block
//     only if nearly all of its body has stayed. From "f:/ a/ check/ b" to "g:/ c/ check/ d", check is not followed.
//  7. A closing bracket is not followed if a new line just above it starts like it.
//     From "if a {/}" to "if a {/} else {/}", the old brace may have become either.
//
// Afterwards:
//
//  8. A line that goes leaves a tombstone: on the line that it became, or else above the next line.
//     From "a/b/c" to "a/B/c", b has changed into B; to "a/c", it was removed from above c.
//  9. A line gets its ID back when its text returns to its tombstone's place, as after an undo. Lines that were removed
//     together return only together. From "a/b/c/d" by "a/d" to "a/b/d", b is a new line.
//  10. A line that is cut and pasted is a new line, and so is a neighbour that is edited to read like a removed one.
//     From "a/b" by "b" to "b/a", a is gone. Only [Document.Splice] moves a line with its ID.
package document
