#include "monitor/web_server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "monitor/rigs_json.h"
#include "stream/coroutine.h"

#include <microhttpd.h>
#include <netinet/in.h>

enum { MAX_CONNECTIONS = 256, IDLE_SECONDS = 5, LONGEST_WAIT_MS = 1000 };
/* However many browsers ask, the data are put together no more often than this. */
static const double FRESH_SECONDS = 0.4;

__asm__(".pushsection .rodata\n"
        ".global monitor_page\n"
        "monitor_page: .incbin \"filters/monitor/page.html\"\n"
        ".byte 0\n"
        ".popsection");
extern char monitor_page[];

struct WebServer {
    struct MHD_Daemon *daemon;
    const Rigs *rigs;
    struct MHD_Response *page;
    struct MHD_Response *refusal;
    struct MHD_Response *data;
    double data_made; /* clock_seconds */
};

static struct MHD_Response *response_new(char *text, enum MHD_ResponseMemoryMode mode,
                                         const char *type) {
    struct MHD_Response *response = MHD_create_response_from_buffer(strlen(text), text, mode);
    if (!response) {
        memory_exhausted();
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'none'; script-src 'unsafe-inline'; style-src "
                            "'unsafe-inline'; connect-src 'self'; frame-ancestors 'none'");
    return response;
}

/* Another site could point its own name at 127.0.0.1, and so read this page. The port is not
 * checked, since a tunnel may change it. */
static bool is_loopback_host(const char *host) {
    static const char *const names[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        const size_t size = strlen(names[i]);
        if (strncasecmp(host, names[i], size) == 0 && (host[size] == '\0' || host[size] == ':')) {
            return true;
        }
    }
    return false;
}

static struct MHD_Response *current_data(WebServer *server) {
    if (!server->data || clock_seconds() - server->data_made > FRESH_SECONDS) {
        MHD_destroy_response(server->data);
        server->data =
            response_new(rigs_json(server->rigs), MHD_RESPMEM_MUST_FREE, "application/json");
        server->data_made = clock_seconds();
    }
    return server->data;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **request) {
    (void)version, (void)body, (void)body_size, (void)request;
    WebServer *server = context;
    if (!is_loopback_host(
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST))) {
        return MHD_queue_response(connection, MHD_HTTP_FORBIDDEN, server->refusal);
    }
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        return MHD_queue_response(connection, MHD_HTTP_METHOD_NOT_ALLOWED, server->refusal);
    }
    if (strcmp(url, "/rigs.json") == 0) {
        return MHD_queue_response(connection, MHD_HTTP_OK, current_data(server));
    }
    return strcmp(url, "/") == 0
               ? MHD_queue_response(connection, MHD_HTTP_OK, server->page)
               : MHD_queue_response(connection, MHD_HTTP_NOT_FOUND, server->refusal);
}

WebServer *web_server_open(uint16_t port, const Rigs *rigs, Error *err) {
    static char refusal[] = "This server answers only GET / and GET /rigs.json, as localhost.\n";
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    WebServer *server = NEW(WebServer, 1);
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL, port, NULL, NULL, answer, server, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) {
        error_set(err, ERROR_DATA, "cannot listen on localhost:%u; give --http a free port", port);
        free(server);
        return NULL;
    }
    server->rigs = rigs;
    server->page = response_new(monitor_page, MHD_RESPMEM_PERSISTENT, "text/html; charset=utf-8");
    server->refusal = response_new(refusal, MHD_RESPMEM_PERSISTENT, "text/plain");
    return server;
}

void web_server_run(void *server) {
    struct MHD_Daemon *daemon = ((WebServer *)server)->daemon;
    const int fd = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    MHD_UNSIGNED_LONG_LONG wait_ms;
    bool ready;
    Error cancelled;
    do {
        MHD_run(daemon);
        if (MHD_get_timeout(daemon, &wait_ms) == MHD_NO || wait_ms > LONGEST_WAIT_MS) {
            wait_ms = LONGEST_WAIT_MS;
        }
    } while (coroutine_wait(fd, (int)wait_ms, &ready, &cancelled));
}

void web_server_close(WebServer *server) {
    if (server) {
        MHD_stop_daemon(server->daemon);
        MHD_destroy_response(server->page);
        MHD_destroy_response(server->refusal);
        MHD_destroy_response(server->data);
        free(server);
    }
}
