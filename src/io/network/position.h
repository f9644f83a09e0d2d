// Where a broker's input begins, and where it stands, for checkpoints.
#ifndef IO_NETWORK_POSITION_H
#define IO_NETWORK_POSITION_H

#include "io/network/intake.h"

typedef enum StartupMode {
    STARTUP_EARLIEST,
    STARTUP_LATEST,
    STARTUP_TIMESTAMP,
    STARTUP_GROUP,
    STARTUP_SPECIFIC,
} StartupMode;

typedef struct Startup {
    StartupMode mode;
    int64_t milliseconds; // Of STARTUP_TIMESTAMP.
} Startup;

// Reads the options scan.*, and sets the intake's `bounded`.
bool startup_read(Intake *intake, Startup *startup, Error *error);

// Those of an intake, with the ones for checkpoints.
extern const SourceMethods broker_methods;

typedef struct LanePosition {
    int64_t partition;
    RowMark mark;
    int64_t latest;
} LanePosition;

// False once the index is beyond the position's lanes, or if it is not a sound one.
bool position_lane(Text position, size_t index, LanePosition *lane);

#endif
