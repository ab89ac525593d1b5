package dev.granary.backup.transport;

import dev.granary.backup.Warehouse;
import dev.granary.backup.job.Job;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.Arrival;
import dev.granary.model.segment.Segment;
import dev.granary.model.transport.Attachment;
import dev.granary.model.transport.Cargo;
import dev.granary.model.transport.Plan;
import dev.granary.model.transport.Renames;
import dev.granary.protocol.cell.FileBytes;
import dev.granary.protocol.lifecycle.Pin;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Copies cargo's files to the cells and attaches them, wherever they come from. */
record Importer(Warehouse warehouse, Committer committer) {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int ID_BYTES = 16;

    /** Refuses what {@link #attach} would refuse before it reads a row, and changes nothing. */
    Summary rehearse(Cargo cargo, Renames renames) {
        return Summary.of(cargo, Attachment.plan(latest(), cargo, renames));
    }

    /** A failure leaves only files that nothing names, which garbage collection takes. */
    Summary attach(Cargo source, Function<Segment, FileBytes> files, Renames renames, Job job) {
        // The source's ids may have been retired here, or may be in use.
        Map<String, Segment> originals = new HashMap<>();
        Cargo cargo = source.withSegments(segment -> {
            Segment renewed = withNewId(segment);
            originals.put(renewed.id(), segment);
            return renewed;
        });
        Pin pin = warehouse.pin();
        try {
            Snapshot start = latest();
            List<Arrival> arrivals = Arrival.of(
                            start, Attachment.plan(start, cargo, renames).changes())
                    .stream()
                    .filter(arrival -> !arrival.moved())
                    .toList();
            job.step("Copying", Summary.bytesOf(cargo.segments()));
            Map<String, List<String>> locations = warehouse.write(
                    arrivals, segment -> files.apply(Objects.requireNonNull(originals.get(segment.id()))), job);
            for (int attempt = 1; ; attempt++) {
                Plan plan = Attachment.plan(latest(), cargo, renames);
                try {
                    return committer.commit(plan, cargo, locations, pin, job);
                } catch (GranaryException failure) {
                    if (plan.isConstrained()) {
                        // The coordinator has had the files deleted.
                        throw failure;
                    }
                    Committer.beforeRetry(failure, attempt, job);
                }
            }
        } finally {
            pin.release().run();
        }
    }

    private Snapshot latest() {
        return warehouse.catalog().current().snapshot();
    }

    private static Segment withNewId(Segment segment) {
        byte[] id = new byte[ID_BYTES];
        RANDOM.nextBytes(id);
        return new Segment(
                HexFormat.of().formatHex(id),
                segment.rows(),
                segment.bytes(),
                segment.checksum(),
                segment.compression(),
                segment.columns(),
                segment.deleted(),
                segment.seal());
    }
}
