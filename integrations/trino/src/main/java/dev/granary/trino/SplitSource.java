package dev.granary.trino;

import io.trino.spi.HostAddress;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.FixedSplitSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A scan's splits. They wait a while for the keys of the joins above, since a ticket's conditions cannot be changed. */
final class SplitSource implements ConnectorSplitSource {
    private final DynamicFilter dynamicFilter;
    private final long deadline;
    private final Supplier<List<? extends ConnectorSplit>> planner;
    private final Executor waiters;
    private volatile @Nullable ConnectorSplitSource planned;

    SplitSource(
            Snapshots.OfQuery snapshot,
            GranaryTable table,
            DynamicFilter dynamicFilter,
            Duration wait,
            HostAddress coordinator,
            Executor waiters) {
        this.dynamicFilter = dynamicFilter;
        this.deadline = System.nanoTime() + wait.toNanos();
        this.waiters = waiters;
        planner = () -> {
            GranaryTable scan = table.limit().isPresent() ? table : table.where(dynamicFilter.getCurrentPredicate());
            return scan.predicate().isNone()
                    ? List.of()
                    : snapshot.client()
                            .split(ScanSql.of(scan), scan.limit())
                            .<List<? extends ConnectorSplit>>map(splits -> splits.stream()
                                    .map(split -> new TicketSplit(split.tickets()))
                                    .toList())
                            .orElseGet(() -> List.of(new QuerySplit(ScanSql.limited(scan), coordinator)));
        };
    }

    @Override
    public CompletableFuture<ConnectorSplitBatch> getNextBatch(int maxSize) {
        ConnectorSplitSource known = planned;
        long left = deadline - System.nanoTime();
        if (known != null) {
            return known.getNextBatch(maxSize);
        } else if (dynamicFilter.isAwaitable() && left > 0) {
            ConnectorSplitBatch none = new ConnectorSplitBatch(List.of(), false);
            return dynamicFilter
                    .isBlocked()
                    .thenApply(narrowed -> none)
                    .completeOnTimeout(none, left, TimeUnit.NANOSECONDS);
        }
        return CompletableFuture.supplyAsync(() -> new FixedSplitSource(Errors.translating(planner)), waiters)
                .thenCompose(splits -> {
                    planned = splits;
                    return splits.getNextBatch(maxSize);
                });
    }

    @Override
    public boolean isFinished() {
        ConnectorSplitSource known = planned;
        return known != null && known.isFinished();
    }

    @Override
    public void close() {}
}
