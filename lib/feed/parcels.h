#pragma once

/* A feed's tables. Events commit with the change that they tell of, many to a row, called a parcel.
 * Ids do not commit in order, so a parcel gets its *place* in the feed only afterwards, from one
 * replica at a time. Places count events, and a parcel's is that of its last. */

#include "lib/db/bulk.h"

#include <protobuf-c/protobuf-c.h>

/* For a migration. `name` is random, and so tells a parcel from one that took its place after a
 * restore. */
#define FEED_TABLES                                                                                \
    "CREATE TABLE IF NOT EXISTS events ("                                                          \
    " id BIGINT AUTO_INCREMENT PRIMARY KEY,"                                                       \
    " place BIGINT NOT NULL DEFAULT 0,"                                                            \
    " placed_at_ms BIGINT NOT NULL DEFAULT 0,"                                                     \
    " name VARBINARY(24) NOT NULL,"                                                                \
    " count INT NOT NULL,"                                                                         \
    " size INT NOT NULL,"                                                                          \
    " body MEDIUMBLOB NOT NULL,"                                                                   \
    " KEY by_place (place)"                                                                        \
    ") ENGINE=InnoDB",                                                                             \
        "CREATE TABLE IF NOT EXISTS feed ("                                                        \
        " id INT PRIMARY KEY, last_place BIGINT NOT NULL, purged_place BIGINT NOT NULL"            \
        ") ENGINE=InnoDB",                                                                         \
        "INSERT IGNORE INTO feed VALUES (1, 0, 0)",                                                \
        "CREATE TABLE IF NOT EXISTS bookmarks ("                                                   \
        " name VARBINARY(64) PRIMARY KEY,"                                                         \
        " cursor_text VARBINARY(128) NOT NULL DEFAULT '',"                                         \
        " holder VARBINARY(64) NOT NULL DEFAULT '',"                                               \
        " held_until_ms BIGINT NOT NULL DEFAULT 0"                                                 \
        ") ENGINE=InnoDB"

/* Adds a transaction's events to the feed, in this order. The rows that they tell of must be locked
 * or written already, so that the next event of each has a later parcel. */
bool parcels_write(db *db, const GPtrArray *events);

struct feed_ends {
    /* The events after the first of these are kept, up to the second. */
    int64_t purged_place, last_place;
    /* Only from `parcels_read_ends`. Empty if that parcel has been purged. */
    const char *last_name;
};

bool parcels_read_ends(db *db, struct feed_ends *ends);
/* Says whether `parcels_tend` has anything to do. */
bool parcels_probe(db *db, int64_t keep_ms, struct feed_ends *ends, bool *has_work);

/* Whether a full batch was done, so that more may be left. */
struct feed_backlog {
    bool to_place, to_purge;
};

/* In a transaction: places a batch of the parcels that wait, and purges a few old ones. */
bool parcels_tend(db *db, int64_t keep_ms, struct feed_ends *ends, struct feed_backlog *backlog);

struct parcel {
    int64_t id, place, count;
    const char *name;
    /* Packed. */
    const ProtobufCBinaryData *events;
};

/* Lists the parcels, up to `last_place`, that have the event at `after` and a page of those that
 * follow it. The page ends early if it grows large. A parcel with none of the page has no `events`.
 */
bool parcels_read(db *db, int64_t after, int64_t page_size, int64_t last_place, GPtrArray *parcels);
