#pragma once

/* Puts a server program's TLS files in force, and then each sound renewal of them. It compares
 * their contents, so it does not matter how they are replaced. */

#include "lib/base/tls.h"

/* It watches until `arena` ends, and borrows the paths. After false, `status` blames a setting. */
bool tls_watch_start(struct arena *arena, const struct tls_files *files, struct status *status);
