package dev.granary.protocol.channel;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What this process logs while it is open, whichever library logs it. */
final class LoggedLines extends Handler implements AutoCloseable {
    final List<String> lines = new CopyOnWriteArrayList<>();

    LoggedLines() {
        Warnings.forget();
        Logger.getLogger("").addHandler(this);
    }

    /** A server may log after its caller has failed. */
    void await(String text) throws InterruptedException {
        Instant end = Instant.now().plus(Duration.ofMinutes(2));
        while (lines.stream().noneMatch(line -> line.contains(text))
                && Instant.now().isBefore(end)) {
            Thread.sleep(10);
        }
        assertThat(lines).anyMatch(line -> line.contains(text));
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(record.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        Logger.getLogger("").removeHandler(this);
    }
}
