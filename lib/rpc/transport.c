#include "lib/rpc/transport.h"

#include "lib/rpc/envelope.h"

#include <pthread.h>

/* NNG closes the pipe, with every call on it, when a message passes this size. It stands above the
 * contract's limit, so that a request which is somewhat too big gets an answer that says so. */
enum { MAX_RECEIVE_SIZE = 4 * DOCUMENT_MAX_SIZE };

/* NNG would size its pools from the host's processors, which a container does not have. */
static void size_thread_pools(void)
{
    nng_init_set_parameter(NNG_INIT_NUM_TASK_THREADS, 2);
    nng_init_set_parameter(NNG_INIT_NUM_EXPIRE_THREADS, 1);
    nng_init_set_parameter(NNG_INIT_NUM_POLLER_THREADS, 1);
    nng_init_set_parameter(NNG_INIT_NUM_RESOLVER_THREADS, 1);
}

void transport_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, size_thread_pools);
}

void transport_configure(nng_socket socket)
{
    transport_must(nng_socket_set_size(socket, NNG_OPT_RECVMAXSZ, MAX_RECEIVE_SIZE));
    transport_must(nng_socket_set_bool(socket, NNG_OPT_TCP_KEEPALIVE, true));
}

void transport_must(int error)
{
    if (error != 0)
        g_error("NNG failed: %s", nng_strerror(error));
}

nng_msg *transport_message(struct encoder *encoder)
{
    struct bytes packed = encoder_bytes(encoder);
    nng_msg *message = NULL;
    transport_must(nng_msg_alloc(&message, packed.size));
    memcpy(nng_msg_body(message), packed.data, packed.size);
    encoder_close(encoder);
    return message;
}

nng_msg *transport_error(const struct status *status, const ProtobufCMessage *details)
{
    struct encoder encoder;
    encoder_open(&encoder);
    envelope_write_error(&encoder, status, details);
    return transport_message(&encoder);
}

struct bytes transport_bytes(nng_msg *message)
{
    return (struct bytes){nng_msg_body(message), nng_msg_len(message)};
}

nng_msg *transport_take(nng_aio *aio)
{
    nng_msg *message = nng_aio_get_msg(aio);
    nng_aio_set_msg(aio, NULL);
    return message;
}
