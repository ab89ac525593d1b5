package dev.granary.cli.bench;

import dev.granary.bench.feed.FeedBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "feed",
        description = "Time a feed that appends JSON from a new topic of a Kafka broker, which it deletes afterwards.",
        customSynopsis = "granary bench feed --broker HOST:PORT [OPTIONS]",
        footer = {"  granary bench feed --broker localhost:9092"})
final class FeedCommand implements Callable<Integer> {
    @Option(
            names = "--broker",
            required = true,
            paramLabel = "HOST:PORT",
            description = "A broker without TLS or passwords.")
    String broker = "";

    @Option(names = "--rows", paramLabel = "N", description = "The records of the backlog (default: 5000000).")
    long rows = 5_000_000;

    @Option(names = "--rate", paramLabel = "N", description = "Records a second in the stream (default: 100000).")
    long rate = 100_000;

    @Option(names = "--seconds", paramLabel = "N", description = "How long the stream lasts (default: 30).")
    int seconds = 30;

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup()) {
            FeedBenchmark.Options options = new FeedBenchmark.Options(
                    Servers.home(), cleanup.temporaryFolder("granary-bench"), broker, rows, rate, seconds);
            System.out.print(new FeedBenchmark(options, cleanup::add).run());
            return 0;
        }
    }
}
