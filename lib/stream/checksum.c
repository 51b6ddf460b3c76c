#include "stream/checksum.h"

#include "stream/encode.h"

#include <inttypes.h>
#include <libdeflate.h>

void checksum_add(Checksum *sum, const void *bytes, size_t size) {
    /* Given NULL, libdeflate would start again. */
    sum->crc = size > 0 ? libdeflate_crc32(sum->crc, bytes, size) : sum->crc;
    sum->size += size;
}

void checksum_write(Checksum *sum, Buffer *out) {
    frame_encode(&(Frame){FRAME_CHECK, .check = *sum}, 0, out);
    *sum = (Checksum){0};
}

static bool damaged(const ChecksumVerifier *verifier, const Frame *frame, Error *err) {
    return FAIL(err,
                "it is damaged between bytes %" PRIu64 " and %" PRIu64
                ", by its checksum; frames --recover saves what comes before",
                verifier->verified, frame->position);
}

static bool take_check(ChecksumVerifier *verifier, const Frame *frame, Error *err) {
    const bool same_size = frame->check.size == verifier->sum.size;
    const bool same_crc = frame->check.crc == verifier->sum.crc;
    /* Another program has added its stage to the opening, and passed on checks it did not know. */
    if (verifier->checks == CHECKS_UNKNOWN && !same_size && !same_crc) {
        verifier->checks = CHECKS_ABSENT;
        return true;
    }
    if (!same_size || !same_crc) {
        return damaged(verifier, frame, err);
    }
    *verifier = (ChecksumVerifier){CHECKS_PRESENT, .verified = frame->position + frame->size};
    return true;
}

bool checksum_verify(ChecksumVerifier *verifier, const Frame *frame, Error *err) {
    if (verifier->checks == CHECKS_UNKNOWN && frame->kind != FRAME_OPEN &&
        frame->kind != FRAME_CHECK) {
        verifier->checks = CHECKS_ABSENT;
    }
    if (verifier->checks == CHECKS_ABSENT) {
        return true;
    }
    if (frame->kind == FRAME_CLOSE) {
        return verifier->sum.size == 0 || damaged(verifier, frame, err);
    }
    if (frame->kind == FRAME_CHECK) {
        return take_check(verifier, frame, err);
    }
    checksum_add(&verifier->sum, frame->bytes, frame->size);
    return true;
}
