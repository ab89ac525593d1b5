package dev.granary.coordinator.statement;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes the threads that run statements. */
public final class RequestThreads implements ThreadFactory {
    /** Parsing and planning recurse as deep as the SQL nests. */
    private static final long STACK_BYTES = 16 << 20;

    private final String prefix;
    private final AtomicInteger made = new AtomicInteger();

    public RequestThreads(String prefix) {
        this.prefix = prefix;
    }

    @Override
    public Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, prefix + made.incrementAndGet(), STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }
}
