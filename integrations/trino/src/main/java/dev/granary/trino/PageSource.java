package dev.granary.trino;

import dev.granary.client.RowStream;
import dev.granary.model.error.Cancellation;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands Trino a split's pages, which another thread reads, so that none of Trino's waits for the network. */
final class PageSource implements ConnectorPageSource {
    private static final long AHEAD_BYTES = 8 << 20;

    /** Trino asks for the memory in use only when a source unblocks. */
    private static final long REPORT_MILLIS = 100;

    private final Cancellation cancellation = new Cancellation();
    private final Executor waiters;
    private CompletableFuture<ArrowPages> reading;
    private volatile @Nullable ArrowPages pages;

    /** Opens the split's stream, or several in turn, and returns the pages of the one that is to be used. */
    interface Opener {
        ArrowPages open(Function<RowStream, ArrowPages> pagesOf, Cancellation cancellation);
    }

    PageSource(Opener opener, List<GranaryColumn> sent, List<ColumnHandle> wanted, Executor waiters) {
        this.waiters = waiters;
        Function<RowStream, ArrowPages> pagesOf = rows -> {
            ArrowPages opened = new ArrowPages(rows, sent, wanted);
            pages = opened;
            return opened;
        };
        reading = CompletableFuture.supplyAsync(
                () -> Errors.translating(() -> opener.open(pagesOf, cancellation)), waiters);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (!reading.isDone()) {
            return null;
        }
        ArrowPages read = arrived();
        Page page = read.poll();
        if (page == null && !read.isFinished()) {
            reading =
                    CompletableFuture.supplyAsync(() -> Errors.translating(() -> read.readAhead(AHEAD_BYTES)), waiters);
        }
        return page == null ? null : SourcePage.create(page);
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return reading.isDone()
                ? NOT_BLOCKED
                : reading.handle((read, failure) -> true)
                        .completeOnTimeout(false, REPORT_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public boolean isFinished() {
        return cancellation.isCancelled()
                || (reading.isDone()
                        && !reading.isCompletedExceptionally()
                        && arrived().isFinished());
    }

    @Override
    public long getCompletedBytes() {
        return figure(ArrowPages::bytesRead);
    }

    @Override
    public long getReadTimeNanos() {
        return figure(ArrowPages::readNanos);
    }

    @Override
    public long getMemoryUsage() {
        return figure(ArrowPages::heldBytes);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A read that fails has closed its stream.
    public void close() {
        cancellation.cancel();
        reading.thenAccept(ArrowPages::close);
    }

    private ArrowPages arrived() {
        try {
            return reading.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    private long figure(Function<ArrowPages, Long> figure) {
        ArrowPages read = pages;
        return read == null ? 0 : figure.apply(read);
    }
}
