package dev.granary.coordinator.statement;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.query.StageRows;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.type.SqlType;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The kinds of {@link StatementResult}. */
public final class Results {
    public static final StatementResult NOTHING = new Done(0, ScanStats.NONE);

    private Results() {}

    public static ScanStats stats(PhysicalPlan plan, StageRows rows) {
        List<ScanChoice> scans = plan.scans();
        return new ScanStats(
                scans.stream().mapToLong(scan -> scan.partitions().size()).sum(),
                scans.stream().mapToLong(ScanChoice::partitionsTotal).sum(),
                scans.stream().mapToLong(ScanChoice::bytesEligible).sum(),
                scans.stream().mapToLong(ScanChoice::bytesSkipped).sum(),
                rows.bytesReturned(),
                plan.views().stream().map(ObjectName::name).toList());
    }

    public record Done(long rowsAffected, ScanStats stats, List<String> notes) implements StatementResult {
        public Done(long rowsAffected, ScanStats stats) {
            this(rowsAffected, stats, List.of());
        }

        @Override
        public List<ResultColumn> columns() {
            return List.of();
        }

        @Override
        public Optional<ArrowReader> rows() {
            return Optional.empty();
        }

        @Override
        public void close() {}
    }

    record Running(QueryPlan query, Supplier<ScanStats> figures, BatchReader stream, Runnable end)
            implements StatementResult {
        @Override
        public List<ResultColumn> columns() {
            List<SqlType> types = query.types();
            return IntStream.range(0, types.size())
                    .mapToObj(i -> new ResultColumn(query.names().get(i), types.get(i)))
                    .toList();
        }

        @Override
        public Optional<ArrowReader> rows() {
            return Optional.of(stream);
        }

        @Override
        public long rowsAffected() {
            return 0;
        }

        @Override
        public ScanStats stats() {
            return figures.get();
        }

        @Override
        public void close() {
            try {
                stream.close();
            } finally {
                end.run();
            }
        }
    }
}
