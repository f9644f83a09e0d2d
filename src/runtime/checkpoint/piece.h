// A piece is one part of an operator's state, under a name that every plan gives it. Code generation lists the pieces
// of each stage, and a checkpoint has an entry for each.
#ifndef RUNTIME_CHECKPOINT_PIECE_H
#define RUNTIME_CHECKPOINT_PIECE_H

#include "runtime/checkpoint/codec.h"

typedef enum PieceKind {
    PIECE_STATE,   // `place` is its offset in a kernel's state.
    PIECE_FOREIGN, // What the user's C saves. `place` is its operator's index among the foreigns.
    // The rest are a filter's.
    PIECE_FIRINGS,
    PIECE_LINE,     // The items that wait at input `place`.
    PIECE_VARIABLE, // `place` is its slot.
} PieceKind;

typedef struct Piece {
    PieceKind kind;
    const char *name;
    const Type *type;
    uint32_t place;
    // Each replica of a keyed operator saves the keys of its own partition, and picks them from all that were saved.
    Partition partition;
    bool is_copy; // Another stage saves the same.
} Piece;

typedef VECTOR(Piece) PieceList;

#endif
