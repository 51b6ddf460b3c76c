#include "quality/verdicts.h"

#include "base/memory.h"
#include "base/text.h"
#include "stats/robust.h"

#include <gsl/gsl_statistics_double.h>

/* Each limit lies beyond all that sound channels reach in public EEG, ECoG and probe recordings. */
static const double DEAD_RATIO = 50;
static const double DEAD_UV = 0.2; /* less than any electrode's thermal noise */
static const double LIVE_UV = 2;
static const double AMPLITUDE_RATIO = 15;
static const Interval NOISE_RATIOS = {4, 10}; /* the lower, the more alike the channels are */
static const double NOISE_DEVIATIONS = 12;
static const double BRIDGE_RATIO = 150;
static const double LONE_PAIR_DISTANCE = 1e-4;
/* When the usual distance is below this, most channels are copies, and no pair stands out. */
static const double COPY_DISTANCE = 1e-6;

enum { FEWEST_PEERS = 3 };

/* Neural channels of one unit, which are compared with each other. */
typedef struct {
    const ChannelStatistics *statistics;
    Verdict *verdicts;
    size_t count;
    size_t *channels;
    double *scratch;
} Peers;

const char *channel_status_name(ChannelStatus status) {
    static const char *const names[] = {
        [CHANNEL_OK] = "ok",
        [CHANNEL_BRIDGED] = "bridged",
        [CHANNEL_NOISY] = "noisy",
        [CHANNEL_DEAD] = "dead",
        [CHANNEL_FLAT] = "flat",
        [CHANNEL_CLIPPED] = "clipped",
        [CHANNEL_BAD_SAMPLES] = "bad_samples",
        [CHANNEL_NO_SAMPLES] = "no_samples",
    };
    return names[status];
}

static ChannelStatus own_status(Findings found, double tolerance) {
    if (found.not_finite != 0) {
        return isnan(found.not_finite) ? CHANNEL_NO_SAMPLES : CHANNEL_BAD_SAMPLES;
    }
    if (found.clipped > tolerance) {
        return CHANNEL_CLIPPED;
    }
    return found.flat > tolerance || found.min == found.max ? CHANNEL_FLAT : CHANNEL_OK;
}

static Verdict *peer(const Peers *peers, size_t i) {
    return &peers->verdicts[peers->channels[i]];
}

static void condemn(Verdict *verdict, ChannelStatus status) {
    verdict->status = status > verdict->status ? status : verdict->status;
    verdict->spoils = true;
}

static void drop_condemned(Peers *peers) {
    size_t kept = 0;
    for (size_t i = 0; i < peers->count; i++) {
        if (!peer(peers, i)->spoils) {
            peers->channels[kept++] = peers->channels[i];
        }
    }
    peers->count = kept;
}

/* Holds even when most channels are dead. It needs a live one, as a sign that the gain is right. */
static void find_silent(Peers *peers) {
    double greatest = 0;
    for (size_t i = 0; i < peers->count; i++) {
        greatest = fmax(greatest, peer(peers, i)->found.amplitude);
    }
    for (size_t i = 0; greatest > LIVE_UV && i < peers->count; i++) {
        if (peer(peers, i)->found.amplitude < fmin(DEAD_UV, greatest / DEAD_RATIO)) {
            condemn(peer(peers, i), CHANNEL_DEAD);
        }
    }
    drop_condemned(peers);
}

static void find_odd_sizes(Peers *peers) {
    size_t count = peers->count;
    for (size_t i = 0; i < count; i++) {
        peers->scratch[i] = peer(peers, i)->found.amplitude;
    }
    double amplitude = gsl_stats_select(peers->scratch, 1, count, (count - 1) / 2);
    for (size_t i = 0; i < count; i++) {
        peers->scratch[i] = log(peer(peers, i)->found.noise);
    }
    double log_noise = gsl_stats_select(peers->scratch, 1, count, (count - 1) / 2);
    double spread = robust_sd(peers->scratch, count, log_noise);
    /* At sqrt(count) times the noise, a channel has as much power as all the others together. */
    double ratio = fmax(exp(NOISE_DEVIATIONS * spread), sqrt((double)count));
    double most_noise = exp(log_noise) * clamp(ratio, NOISE_RATIOS);
    for (size_t i = 0; i < count; i++) {
        Findings found = peer(peers, i)->found;
        if (found.amplitude < amplitude / DEAD_RATIO) {
            condemn(peer(peers, i), CHANNEL_DEAD);
        } else if (found.amplitude > amplitude * AMPLITUDE_RATIO || found.noise > most_noise) {
            condemn(peer(peers, i), CHANNEL_NOISY);
        }
    }
    drop_condemned(peers);
}

typedef struct {
    size_t channel; /* the nearest */
    double nearest;
    double second;
} Neighbours;

static void meet(Neighbours *neighbours, size_t channel, double distance) {
    if (distance < neighbours->nearest) {
        *neighbours = (Neighbours){channel, distance, neighbours->nearest};
    } else if (distance < neighbours->second) {
        neighbours->second = distance;
    }
}

/* Close electrodes are alike for good reason, so a pair must be far closer than is usual here. The
 * second nearest neighbour shows what is usual even if every channel is one of a bridged pair. */
static void find_bridges(const Peers *peers) {
    const Similarity *similarity = running_totals_similarity(peers->statistics->running);
    OWNED Neighbours *neighbours = NEW(Neighbours, peers->count);
    for (size_t i = 0; i < peers->count; i++) {
        neighbours[i] = (Neighbours){0, 1, 1};
        for (size_t j = 0; j < i; j++) {
            double distance =
                similarity_distance(similarity, peers->channels[i], peers->channels[j]);
            meet(&neighbours[i], peers->channels[j], distance);
            meet(&neighbours[j], peers->channels[i], distance);
        }
    }
    for (size_t i = 0; i < peers->count; i++) {
        peers->scratch[i] = neighbours[i].second;
    }
    double usual = gsl_stats_select(peers->scratch, 1, peers->count, peers->count / 2);
    double limit = peers->count < FEWEST_PEERS ? LONE_PAIR_DISTANCE : usual / BRIDGE_RATIO;
    for (size_t i = 0; usual > COPY_DISTANCE && i < peers->count; i++) {
        if (neighbours[i].nearest < limit) {
            condemn(peer(peers, i), CHANNEL_BRIDGED);
            peer(peers, i)->bridged_to =
                peers->statistics->signal->channels[neighbours[i].channel].name;
        }
    }
}

static void compare_peers(const ChannelStatistics *statistics, Verdict *verdicts,
                          const char *unit) {
    const Signal *signal = statistics->signal;
    OWNED size_t *channels = NEW(size_t, signal->channel_count);
    OWNED double *scratch = NEW(double, signal->channel_count);
    Peers peers = {statistics, verdicts, 0, channels, scratch};
    for (size_t c = 0; c < signal->channel_count; c++) {
        const Channel *channel = &signal->channels[c];
        if (!channel->auxiliary && channel->unit == unit && verdicts[c].found.amplitude > 0) {
            channels[peers.count++] = c;
        }
    }
    if (unit == intern("uV")) {
        find_silent(&peers);
    }
    if (peers.count >= FEWEST_PEERS) {
        find_odd_sizes(&peers);
    }
    if (peers.count >= 2) {
        find_bridges(&peers);
    }
}

static double lost_share(Findings found) {
    return fmax(found.flat, found.clipped) + found.not_finite;
}

/* What all the channels lose together, as in a dropout, is no reason to leave one out. */
static void find_lossy(const Signal *signal, Verdict *verdicts, double tolerance) {
    OWNED double *shares = NEW(double, signal->channel_count);
    size_t count = 0;
    double least = 1;
    for (size_t c = 0; c < signal->channel_count; c++) {
        double share = lost_share(verdicts[c].found);
        if (!signal->channels[c].auxiliary) {
            least = fmin(least, share);
            shares[count] = share;
            count += share < 0.5;
        }
    }
    double usual = count > 0 ? gsl_stats_select(shares, 1, count, (count - 1) / 2) : least;
    for (size_t c = 0; c < signal->channel_count; c++) {
        double share = lost_share(verdicts[c].found);
        verdicts[c].spoils |= !signal->channels[c].auxiliary && verdicts[c].status != CHANNEL_OK &&
                              (share > 2 * usual + tolerance || share >= 1);
    }
}

Verdict *verdicts_of(const ChannelStatistics *statistics, double tolerance) {
    const Signal *signal = statistics->signal;
    Verdict *verdicts = NEW(Verdict, signal->channel_count);
    OWNED_BY(names_free) Names units = {0};
    for (size_t c = 0; c < signal->channel_count; c++) {
        verdicts[c].found = channel_statistics_findings(statistics, c);
        verdicts[c].status = own_status(verdicts[c].found, tolerance);
        if (!names_find(&units, signal->channels[c].unit, NULL)) {
            names_add(&units, signal->channels[c].unit);
        }
    }
    for (size_t i = 0; i < units.count; i++) {
        compare_peers(statistics, verdicts, units.items[i]);
    }
    find_lossy(signal, verdicts, tolerance);
    return verdicts;
}
