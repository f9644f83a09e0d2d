// Shows an output on a terminal as an aligned table. It takes the output's CSV, so that nothing upstream differs.
// Rows are held for a moment, to find the columns' widths; a later row that needs more room brings a new heading.
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/connector.h"
#include "runtime/endpoint.h"

typedef struct TableWriter TableWriter;

// Both outlive the table. NULL on failure.
TableWriter *table_open(const EndpointSettings *settings, Connector *connector, Error *error);
// Takes the header, and in later calls whole rows. It may report the failure of an earlier one.
bool table_write(TableWriter *table, Text rows, Error *error);
// Shows what it holds, and frees the table.
bool table_close(TableWriter *table, Error *error);

#endif
