package dev.granary.e2e.kafka;

import java.io.IOException;
import kafka.Kafka;
import kafka.tools.StorageTool;

/** Formats and runs a broker by a file of its properties, for as long as its input stays open. */
public final class BrokerMain {
    private BrokerMain() {}

    public static void main(String[] arguments) throws IOException {
        String[] format = {
            "format", "--ignore-formatted", "--cluster-id", "Z3JhbmFyeS1icm9rZXItMQ", "--config", arguments[0]
        };
        StorageTool.execute(format, System.out);
        new Thread(() -> Kafka.main(arguments)).start();
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
