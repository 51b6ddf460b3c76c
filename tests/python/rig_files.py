"""Writes small recordings in the formats that have several files or streams."""
import itertools
import json
import struct
from pathlib import Path

import numpy as np

import recordings


def save_arrays(folder, **arrays):
    folder.mkdir(parents=True, exist_ok=True)
    for name, values in arrays.items():
        np.save(folder / name, values)


class OpenEphys:
    """`seconds` are the stamps on the shared clock, which versions before 0.6 lack."""

    def __init__(self, folder, old=False):
        self.folder, self.old = Path(folder), old
        self.header = {"GUI version": "0.4.5" if old else "0.6.7", "continuous": [], "events": []}

    def _add(self, kind, folder, entry, numbers, seconds, **arrays):
        numbers = np.asarray(numbers, "<i8")
        if self.old:
            del entry["stream_name"]
            arrays["timestamps"] = numbers
        else:
            arrays["sample_numbers"] = numbers
            arrays["timestamps"] = np.full(len(numbers), -1.0) if seconds is None else seconds
        save_arrays(self.folder / kind / folder, **arrays)
        self.header[kind].append({"folder_name": f"{folder}/", **entry})
        (self.folder / "structure.oebin").write_text(json.dumps(self.header, indent=1))
        return self

    def stream(self, name, samples, rate, numbers, seconds=None, names=None):
        names = names or [f"CH{c + 1}" for c in range(samples.shape[1])]
        channels = [{"channel_name": text, "bit_volts": 0.25, "units": "uV"} for text in names]
        entry = {"stream_name": name, "sample_rate": rate, "num_channels": len(names),
                 "channels": channels}
        self._add("continuous", name, entry, numbers, seconds)
        samples.astype("<i2").tofile(self.folder / "continuous" / name / "continuous.dat")
        return self

    def edges(self, name, states, rate, numbers, seconds=None):
        entry = {"stream_name": name, "sample_rate": rate, "type": "int16"}
        return self._add("events", f"{name}/TTL", entry, numbers, seconds,
                         **{"channel_states" if self.old else "states": np.int16(states)})

    def messages(self, name, texts, rate, numbers, seconds=None):
        entry = {"stream_name": name, "sample_rate": rate, "type": "string"}
        return self._add("events", "MessageCenter", entry, numbers, seconds,
                         text=np.array([text.encode() for text in texts], "S513"))


def spikeglx(stem, samples, **keys):
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    keys = {"nSavedChans": samples.shape[1], "snsSaveChanSubset": "all", "firstSample": 0,
            "fileSizeBytes": 2 * samples.size, **keys}
    Path(f"{stem}.meta").write_text("".join(f"{key}={keys[key]}\r\n" for key in sorted(keys)))
    samples.astype("<i2").tofile(f"{stem}.bin")


def probe(stem, samples, rate=1000, **keys):
    """Neuropixels 2.0, unless the keys say otherwise. The last channel is the sync word."""
    counts = f"{samples.shape[1] - 1},0,1"
    spikeglx(stem, samples, **{"typeThis": "imec", "imSampRate": rate, "imDatPrb_type": 24,
                               "imAiRangeMax": 0.5, "acqApLfSy": counts, "snsApLfSy": counts,
                               **keys})


def card(stem, samples, counts, rate=1000, **keys):
    spikeglx(stem, samples, **{"typeThis": "nidq", "niSampRate": rate, "niAiRangeMax": 5,
                               "niMNGain": 200, "niMAGain": 2, "acqMnMaXaDw": counts,
                               "snsMnMaXaDw": counts, "syncNiChanType": 0, "syncNiChan": 0, **keys})


def brainvision(stem, samples, markers=(), planar=False, channels=None, points=None):
    """The type of `samples` is that of the file, and the rate is 500 Hz."""
    formats = {"i2": "INT_16", "u2": "UINT_16", "i4": "INT_32", "f4": "IEEE_FLOAT_32"}
    channels = channels or [f"E{c},,0.5,µV" for c in range(samples.shape[1])]
    name = Path(stem).name
    Path(f"{stem}.vhdr").write_text("\r\n".join([
        "Brain Vision Data Exchange Header File Version 1.0", "[Common Infos]", "Codepage=ANSI",
        f"DataFile={name}.eeg", f"MarkerFile={name}.vmrk", "DataFormat=BINARY",
        f"DataOrientation={'VECTORIZED' if planar else 'MULTIPLEXED'}",
        f"NumberOfChannels={len(channels)}", "SamplingInterval=2000",
        f"DataPoints={points}" if points else "", "[Binary Infos]",
        f"BinaryFormat={formats[samples.dtype.str[1:]]}",
        "UseBigEndianOrder=YES" if samples.dtype.str[0] == ">" else "",
        "[Channel Infos]", *(f"Ch{c}={text}" for c, text in enumerate(channels, 1)),
        "[Coordinates]", *(f"Ch{c}=1,{c},45" for c in range(1, len(channels) + 1)),
        "[Comment]", "Patient=Secret_Name"]), "latin-1")
    Path(f"{stem}.vmrk").write_text("\n".join([
        "Brain Vision Data Exchange Marker File, Version 1.0", "[Common Infos]", "[Marker Infos]",
        *(f"Mk{m}={text}" for m, text in enumerate(["New Segment,,1,1,0", *markers], 1))]))
    np.ascontiguousarray(samples.T if planar else samples).tofile(f"{stem}.eeg")


def nsx_ptp(path, samples, nanoseconds, period=30):
    recordings.nsx(path, [(0, samples[:0])], period, major=3)
    header = bytearray(Path(path).read_bytes()[:-13])
    header[290:294] = struct.pack("<I", 10**9)
    packets = np.ones(len(samples), [("mark", "u1"), ("stamp", "<u8"), ("count", "<u4"),
                                     ("row", "<i2", samples.shape[1:])])
    packets["stamp"], packets["row"] = nanoseconds, samples
    with open(path, "wb") as file:
        file.write(header)
        packets.tofile(file)


def nev_ptp(path, packets):
    recordings.nev(path, packets, major=3)
    with open(path, "r+b") as file:
        file.seek(20)
        file.write(struct.pack("<I", 10**9))


def xdf_chunk(tag, content, stream=None):
    head = struct.pack("<H", tag) if stream is None else struct.pack("<HI", tag, stream)
    return struct.pack("<BI", 4, len(head) + len(content)) + head + content


XDF_START = b"XDF:" + xdf_chunk(1, b"<info><version>1.0</version></info>")
XDF_BOUNDARY = xdf_chunk(5, bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4"))


def xdf_header(stream, name, count, rate, kind, labels=(), types=(), stream_type=""):
    channels = "".join(
        f"<channel><label>{label}</label><unit>millivolts</unit><type>{own}</type></channel>"
        for label, own in itertools.zip_longest(labels, types, fillvalue=""))
    return xdf_chunk(2, (
        f"<?xml version='1.0'?><info><name>{name}</name><channel_count>{count}</channel_count>"
        f"<type>{stream_type}</type>"
        f"<nominal_srate>{rate}</nominal_srate><channel_format>{kind}</channel_format><desc>"
        f"<subject><name>Secret_Name</name></subject><channels>{channels}</channels></desc></info>"
    ).encode(), stream)


def xdf_samples(stream, stamps, rows):
    """Rows are arrays or texts. A stamp that is None is left out."""
    content = [struct.pack("<BI", 4, len(rows))]
    for stamp, row in zip(stamps, rows):
        content.append(b"\0" if stamp is None else struct.pack("<Bd", 8, stamp))
        content.append(bytes([1, len(row.encode())]) + row.encode() if isinstance(row, str)
                       else row.tobytes())
    return xdf_chunk(3, b"".join(content), stream)


def xdf_offset(stream, time, offset):
    return xdf_chunk(4, struct.pack("<dd", time, offset), stream)


def nwb(path):
    """An open file, with as much of the schema as a reader needs."""
    import h5py
    file = h5py.File(path, "w")
    file.attrs["neurodata_type"] = "NWBFile"
    file["general/subject/subject_id"] = "Secret_Name"
    return file


def nwb_series(file, path, samples, rate=None, start=0.0, stamps=None, **storage):
    series = file.create_group(path)
    series.attrs["neurodata_type"] = "ElectricalSeries"
    series.create_dataset("data", data=samples, **storage).attrs["conversion"] = 0.25e-6
    if stamps is None:
        series.create_dataset("starting_time", data=start).attrs["rate"] = rate
    else:
        series["timestamps"] = stamps
    return series


def nwb_table(file, path, **columns):
    table = file.create_group(path)
    table.update({"id": range(len(next(iter(columns.values())))), **columns})
    table.attrs["colnames"] = [name for name in columns if name != "id"]
    return table


def nwb_units(file, ids, trains, **columns):
    units = nwb_table(file, "units", id=ids, spike_times=np.concatenate(trains), **columns)
    units["spike_times_index"] = np.cumsum([len(train) for train in trains], dtype="u4")


def kilosort(folder, samples, clusters, rate):
    save_arrays(Path(folder), spike_times=np.uint64(samples)[:, None],
                spike_clusters=np.int32(clusters))
    Path(folder, "params.py").write_text(
        f"dat_path = 'temp_wh.dat'\nn_channels_dat = 385\ndtype = 'int16'\nsample_rate = {rate}.\n")


def ppd(path, analog, lines, **keys):
    header = json.dumps({"subject_ID": "Secret_Name", "mode": "2 colour time div.",
                         "sampling_rate": 130, "volts_per_division": [1e-4, 1e-4], **keys}).encode()
    words = (2 * analog + lines).astype("<u2")
    Path(path).write_bytes(struct.pack("<H", len(header)) + header + words.tobytes())
