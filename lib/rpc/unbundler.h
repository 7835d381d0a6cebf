#pragma once

/* A server's side of bundles: it starts their calls, and keeps the answers until they are asked
 * for. Those count among the listener's unsent replies. */

#include "lib/rpc/bundle.h"
#include "lib/rpc/listener.h"

typedef struct unbundler unbundler;

/* Where one call's answer goes: to its place in a bundle, or else to its ticket. */
struct return_path {
    struct ticket ticket;
    struct bundle_place *place;
};

/* Starts a call or refuses it, and returns its deadline, or 0. `request` lasts until then. */
typedef int64_t unbundler_start(void *context, struct return_path path, struct bytes request);

unbundler *unbundler_new(unbundler_start *start, void *context);
void unbundler_take(unbundler *unbundler, struct ticket ticket,
                    const struct bundle_request *request);
/* Drops the answers, now and to come, of the bundles that nobody has asked for since then. */
void unbundler_abandon(unbundler *unbundler, int64_t since_ms);
/* Every call must have been answered, and every bundle asked for or abandoned. */
void unbundler_free(unbundler *unbundler);

/* Takes `reply`. Any thread may call it, once for each call. */
void return_path_answer(struct return_path path, nng_msg *reply);
