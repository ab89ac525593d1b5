package dev.granary.bench.workload;

import dev.granary.client.GranaryClient;
import dev.granary.model.error.GranaryException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Clients that each send a query as soon as their last one is answered. */
final class Crowd {

    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong answered = new AtomicLong();
    private final List<CompletableFuture<Void>> clients;
    private final long start = System.nanoTime();
    private volatile boolean stopping;

    Crowd(int size, Supplier<GranaryClient> connect, LongFunction<Sales.Query> queries) {
        clients = IntStream.range(0, size)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> {
                            try (GranaryClient client = connect.get()) {
                                while (!stopping) {
                                    queries.apply(begun.getAndIncrement()).run(client);
                                    answered.incrementAndGet();
                                }
                            }
                        },
                        Crowd::onOwnThread))
                .toList();
    }

    static void onOwnThread(Runnable work) {
        Thread thread = new Thread(work, "client");
        thread.setDaemon(true);
        thread.start();
    }

    long answered() {
        return answered.get();
    }

    void stop() {
        stopping = true;
    }

    /** Waits for the queries under way, and returns the answers for each second. It throws if any query failed. */
    double finish() {
        stop();
        try {
            clients.forEach(CompletableFuture::join);
        } catch (CompletionException failure) {
            throw GranaryException.from(failure);
        }
        return answered.get() / ((System.nanoTime() - start) / 1e9);
    }
}
