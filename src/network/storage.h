/* A network's parameters as the study file holds them: unpadded, in the user's units. */
#ifndef NETWORK_STORAGE_H
#define NETWORK_STORAGE_H

#include "network/network.h"

void network_export(const Network *network, Record *record);

/* Fills and prepares an open network. */
uf_status network_import(Network *network, const Record *record, uf_error *error);

/* The size of what network_export gives. */
size_t network_stored_bytes(const Network *network);

#endif
