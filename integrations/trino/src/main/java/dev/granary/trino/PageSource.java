package dev.granary.trino;

import dev.granary.model.error.Cancellation;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands Trino a split's pages, which another thread reads, so that none of Trino's waits for the network. */
final class PageSource implements ConnectorPageSource {
    private static final long AHEAD_BYTES = 8 << 20;

    private final Cancellation cancellation = new Cancellation();
    private final Executor waiters;
    private CompletableFuture<ArrowPages> reading;
    private volatile @Nullable ArrowPages pages;

    PageSource(Function<Cancellation, ArrowPages> opener, Executor waiters) {
        this.waiters = waiters;
        reading = CompletableFuture.supplyAsync(() -> Errors.translating(() -> opener.apply(cancellation)), waiters);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (!reading.isDone()) {
            return null;
        }
        ArrowPages read = arrived();
        pages = read;
        Page page = read.poll();
        if (page == null && !read.isFinished()) {
            reading =
                    CompletableFuture.supplyAsync(() -> Errors.translating(() -> read.readAhead(AHEAD_BYTES)), waiters);
        }
        return page == null ? null : SourcePage.create(page);
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return reading.isDone() ? NOT_BLOCKED : reading.handle((read, failure) -> true);
    }

    @Override
    public boolean isFinished() {
        ArrowPages read = pages;
        return cancellation.isCancelled()
                || (read != null && reading.isDone() && !reading.isCompletedExceptionally() && read.isFinished());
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
