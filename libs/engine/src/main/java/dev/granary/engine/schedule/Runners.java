package dev.granary.engine.schedule;

import dev.granary.model.error.GranaryException;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Threads whose priority may be lowered. Linux lets no ordinary process raise one again, and passes it on to any thread
 * that this one starts, so they run nothing but the engine's calls and end once they have been lowered.
 */
final class Runners {

    private static final long STACK_BYTES = 16 << 20;
    private static final int IDLE_SECONDS = 30;

    private final Deque<Runner> idle = new ConcurrentLinkedDeque<>();

    final class Runner {
        private final ThreadPoolExecutor executor = new ThreadPoolExecutor(
                0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Runners::newThread);
        private volatile boolean lowered;

        <T> T call(Supplier<T> work) {
            try {
                return CompletableFuture.supplyAsync(work, executor).join();
            } catch (CompletionException failure) {
                throw GranaryException.from(failure);
            }
        }

        @SuppressWarnings("ThreadPriorityCheck") // JvmFlags has the operating system honour it.
        void lower(Thread own, int priority) {
            if (priority < own.getPriority()) {
                lowered = true;
                own.setPriority(priority);
            }
        }

        void release() {
            if (lowered) {
                executor.shutdown();
            } else {
                idle.push(this);
            }
        }
    }

    Runner take() {
        return Objects.requireNonNullElseGet(idle.poll(), Runner::new);
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "granary-fragment", STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }
}
