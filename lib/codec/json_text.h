#pragma once

/* For the gateway's replies, where a tree of JSON values would cost more than the call. */

#include "lib/base/arena.h"

#include <msgpack.h>

/* The compact text, in `arena`. Empty if `value` holds something that JSON cannot. */
struct bytes json_text_of(struct arena *arena, const msgpack_object *value);
