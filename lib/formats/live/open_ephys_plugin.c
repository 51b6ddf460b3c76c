/* Open Ephys while it runs, through its ZMQ Interface plugin: openephys://HOST[:PORT].
 * Each channel of a block is a message of its own, and nothing says how many there are. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/live/address.h"
#include "formats/live/live_recording.h"
#include "formats/live/plugin_message.h"
#include "formats/open_ephys/channel.h"
#include "formats/wait.h"

enum { DEFAULT_PORT = 5556, MOST_LEARNING_MESSAGES = 8 * MAX_CHANNELS };

/* The block that is being put together. */
typedef struct {
    int64_t sample;
    size_t count;
    size_t filled; /* channels, which come in order */
    bool damaged;  /* its start, or some of it, was lost */
    size_t capacity;
    float *rows;
} Assembly;

typedef struct {
    LiveRecording live;
    Subscriber *subscriber;
    bool stopped;
    const char *stream;
    int64_t *channels; /* their numbers */
    bool unnamed;      /* some of them */

    bool heard; /* there is a latest message */
    uint32_t latest_message;
    double first_node; /* that sent a TTL event; NAN before one has */
    Event word;        /* waits for other lines that change with it, if it has a source */
    int64_t clock;
    int64_t next_sample; /* of the stretch; -1 when there is none on this clock */
    Assembly block;
} Plugin;

/* `got` is false once Ctrl-C has come, and all that came before it has been read. */
static bool next_message(Plugin *plugin, PluginMessage *message, bool *got, Error *err) {
    const Reader *reader = &plugin->live.recording.reader;
    const double since = clock_seconds();
    bool hinted = plugin->stream != NULL;
    for (bool ready;;) {
        if (interrupt_requested() && !plugin->stopped) {
            subscriber_stop(plugin->subscriber);
            plugin->stopped = true;
        }
        Publication publication;
        *got = subscriber_take(plugin->subscriber, &publication);
        if (*got || plugin->stopped) {
            return !*got || plugin_message_read(&publication, message, err) ||
                   FAIL_WITHIN(err, "%s", reader->name);
        }
        live_hint(reader->name, since, &hinted);
        if (!live_wait(reader->options.outlet, subscriber_fd(plugin->subscriber), WAIT_MS, &ready,
                       err)) {
            return false;
        }
    }
}

static void start_clock(Plugin *plugin) {
    plugin->clock++;
    plugin->next_sample = -1;
}

static void note_number(Plugin *plugin, uint32_t number) {
    const uint32_t step = plugin->heard ? number - plugin->latest_message : 1;
    plugin->heard = true;
    plugin->latest_message = number;
    if (step == 1) {
        return;
    }
    plugin->block.damaged = true;
    plugin->block.filled = 0;
    /* An acquisition numbers its first message 0 or 1. */
    const bool first = number <= 1;
    if (first || step == 0 || step > INT32_MAX) {
        start_clock(plugin);
    }
    if (!first) {
        plugin->live.event_gap = "lost messages";
    }
}

/* Nothing tells which processor is the device, so the first to send a line takes the stream's name.
 */
static Event event_of(Plugin *plugin, const PluginMessage *message) {
    const Recording *recording = &plugin->live.recording;
    plugin->first_node = isnan(plugin->first_node) ? message->node : plugin->first_node;
    return (Event){.clock = plugin->clock,
                   .time = (double)message->sample / recording->tracks->stored.rate,
                   .label = recording->reader.options.selection.words ? (Cell)message->word
                                                                      : message->edge,
                   .source = message->node == plugin->first_node
                                 ? message->stream
                                 : intern_format("%.0f.%s", message->node, message->stream)};
}

/* With --words, lines that change together give one event, as they do in a recording. */
static void take_event(Plugin *plugin, const PluginMessage *message) {
    Recording *recording = &plugin->live.recording;
    const bool is_line = message->kind == PLUGIN_TTL && message->stream == plugin->stream;
    const Event event = is_line ? event_of(plugin, message) : (Event){0};
    const Event *word = &plugin->word;
    if (word->source != NULL &&
        (word->source != event.source || word->time != event.time || word->clock != event.clock)) {
        events_add(&recording->events, *word);
    }
    if (recording->reader.options.selection.words) {
        plugin->word = event;
    } else if (is_line) {
        events_add(&recording->events, event);
    }
}

static void offer_block(Plugin *plugin) {
    Track *track = plugin->live.recording.tracks;
    const Assembly *block = &plugin->block;
    if (block->sample < plugin->next_sample) {
        start_clock(plugin);
    }
    if (block->sample != plugin->next_sample) {
        track_begin_stretch(track, plugin->clock, (double)block->sample / track->stored.rate,
                            plugin->next_sample < 0 ? "clock reset" : "lost samples");
    }
    plugin->next_sample = block->sample + (int64_t)block->count;
    track_offer_stored(track, block->rows, block->count);
}

static bool has_changed(const Plugin *plugin, Error *err) {
    return FAIL(err, "%s: its stream, channels or rate have changed; start again",
                plugin->live.recording.reader.name);
}

static bool take_samples(Plugin *plugin, const PluginMessage *message, Error *err) {
    const Signal *stored = &plugin->live.recording.tracks->stored;
    const size_t width = stored->channel_count;
    Assembly *block = &plugin->block;
    if (message->stream != plugin->stream || message->rate != stored->rate) {
        return has_changed(plugin, err);
    }
    if (message->channel == plugin->channels[0] && (block->damaged || block->filled == width)) {
        if (message->count > MAX_FRAME_BYTES / sizeof(float) / width) {
            return FAIL(err, "%s: a block is over the limit of %d MiB",
                        plugin->live.recording.reader.name, MAX_FRAME_BYTES >> 20);
        }
        RESERVE(block->rows, block->capacity, message->count * width);
        *block =
            (Assembly){message->sample, message->count, 0, false, block->capacity, block->rows};
    }
    if (block->damaged) {
        /* Only the first channel ends the damage, so it must not have gone for good. */
        return block->filled++ < MAX_CHANNELS || has_changed(plugin, err);
    }
    if (block->filled == width || message->channel != plugin->channels[block->filled] ||
        message->sample != block->sample || message->count != block->count) {
        return has_changed(plugin, err);
    }
    for (size_t i = 0; i < block->count; i++) {
        memcpy(&block->rows[i * width + block->filled], message->samples + i * sizeof(float),
               sizeof(float));
    }
    if (++block->filled == width) {
        offer_block(plugin);
    }
    return true;
}

static bool advance(Recording *recording, Error *err) {
    Plugin *plugin = (Plugin *)recording;
    PluginMessage message;
    bool got;
    if (!next_message(plugin, &message, &got, err)) {
        return false;
    }
    recording->ended = !got;
    if (!got) {
        take_event(plugin, &(PluginMessage){0});
        return true;
    }
    note_number(plugin, message.number);
    take_event(plugin, &message);
    return message.kind != PLUGIN_SAMPLES || take_samples(plugin, &message, err);
}

static void add_channel(Plugin *plugin, Track *track, const PluginMessage *message) {
    const Names *given = &plugin->live.recording.reader.options.columns;
    const size_t index = track->stored.channel_count;
    const char *name = index < given->count ? given->items[index] : message->channel_name;
    plugin->unnamed |= name[0] == '\0';
    RESIZE(plugin->channels, index + 1);
    plugin->channels[index] = message->channel;
    track_add_channel(
        track, open_ephys_channel(
                   name[0] != '\0' ? name : intern_format("CH%jd", message->channel + 1), false));
}

/* Without names, an accelerometer would be taken for an electrode. */
static bool check_names(const Plugin *plugin, Error *err) {
    const Reader *reader = &plugin->live.recording.reader;
    const size_t count = plugin->live.recording.tracks->stored.channel_count;
    const size_t given = reader->options.columns.count;
    if (given > 0 && given != count) {
        return FAIL_USAGE(err, "%s sends %zu channels, and --columns names %zu", reader->name,
                          count, given);
    }
    return !plugin->unnamed || reader->options.channels.count > 0 ||
           FAIL_USAGE(
               err,
               "%s sends no names for its %zu channels; update the plugin to 0.3.3, name them all "
               "with --columns, or choose the electrodes, such as CH1, with --channels",
               reader->name, count);
}

/* A block is whole if the one before and the one after were seen, with no message lost between. */
static bool learn_channels(Plugin *plugin, Track *track, Error *err) {
    const char *name = plugin->live.recording.reader.name;
    PluginMessage former = {0};
    uint32_t latest = 0;
    bool whole = false;
    for (size_t seen = 0; seen < MOST_LEARNING_MESSAGES; seen++) {
        PluginMessage message;
        bool got;
        if (!next_message(plugin, &message, &got, err)) {
            return false;
        }
        if (!got) {
            return FAIL(err, "interrupted before %s had sent a whole block", name);
        }
        if (message.number != latest + 1) {
            former.kind = PLUGIN_OTHER;
            whole = false;
        }
        latest = message.number;
        if (message.kind != PLUGIN_SAMPLES) {
            continue;
        }
        if (former.kind == PLUGIN_SAMPLES && message.sample != former.sample) {
            if (whole) {
                track->stored.rate = former.rate;
                track->name = plugin->stream = former.stream;
                return true;
            }
            track->stored.channel_count = 0;
            whole = true;
        }
        if (whole && track->stored.channel_count == MAX_CHANNELS) {
            break;
        }
        if (whole) {
            add_channel(plugin, track, &message);
        }
        former = message;
    }
    return FAIL(err, "%s sends no whole block of up to %d channels", name, MAX_CHANNELS);
}

static void release(Recording *recording) {
    Plugin *plugin = (Plugin *)recording;
    subscriber_close(plugin->subscriber);
    free(plugin->channels);
    free(plugin->block.rows);
}

static const char *url_of(const char *place) {
    const char *host = place[0] != '\0' ? place : "localhost";
    const bool has_port = strchr(host, ':') != NULL && host[strlen(host) - 1] != ']';
    return has_port ? intern_format("tcp://%s", host)
                    : intern_format("tcp://%s:%d", host, DEFAULT_PORT);
}

static bool open_plugin(Reader *reader, const char *address, Error *err) {
    Plugin *plugin = (Plugin *)reader;
    Recording *recording = recording_init(reader);
    recording->advance = advance;
    recording->release = release;
    recording->has_events = true;
    plugin->subscriber = subscriber_open(url_of(address_after(address, OPEN_EPHYS_SCHEME)), err);
    if (plugin->subscriber == NULL ||
        !learn_channels(plugin, recording_add_track(recording, 0, SAMPLE_FLOAT32), err) ||
        !check_names(plugin, err)) {
        return false;
    }
    subscriber_rewind(plugin->subscriber);
    plugin->first_node = NAN;
    plugin->block.damaged = true;
    start_clock(plugin);
    return live_recording_start(&plugin->live, true, err);
}

static bool claims(const char *address) {
    return address_after(address, OPEN_EPHYS_SCHEME) != NULL;
}

const Format open_ephys_plugin_format = {
    .name = "openephys://",
    .claims = claims,
    .size = sizeof(Plugin),
    .open = open_plugin,
};
