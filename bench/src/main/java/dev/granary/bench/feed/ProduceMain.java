package dev.granary.bench.feed;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Creates a topic, sends it numbered sales, and deletes it when its input ends. Each line of input is a number of records
 * and a rate a second, or 0 for no limit. It answers with the time as it begins, and with a line when they are all sent.
 */
public final class ProduceMain {
    private static final int PARTITIONS = 4;
    private static final int STEP = 500;

    private ProduceMain() {}

    /** Takes the broker's address and the topic's name. */
    @SuppressWarnings("FutureReturnValueIgnored") // The benchmark counts what arrives.
    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        String topic = arguments[1];
        Map<String, Object> settings =
                Map.of("bootstrap.servers", arguments[0], "batch.size", 256 << 10, "linger.ms", 20);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Admin admin = Admin.create(settings);
                Producer<String, String> producer =
                        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(List.of(new NewTopic(topic, Optional.of(PARTITIONS), Optional.empty())))
                    .all()
                    .get();
            long id = 0;
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                long count = Long.parseLong(order.substring(0, order.indexOf(' ')));
                long rate = Long.parseLong(order.substring(order.indexOf(' ') + 1));
                long start = System.nanoTime();
                System.out.println(System.currentTimeMillis());
                for (long sent = 0; sent < count; sent++) {
                    if (rate > 0 && sent % STEP == 0) {
                        TimeUnit.NANOSECONDS.sleep(
                                start + (long) (1e9 * (double) sent / (double) rate) - System.nanoTime());
                    }
                    producer.send(new ProducerRecord<>(topic, (int) (id / STEP % PARTITIONS), null, sale(id)));
                    id++;
                }
                producer.flush();
                System.out.println("sent");
            }
            admin.deleteTopics(List.of(topic)).all().get();
        }
    }

    private static String sale(long id) {
        return "{\"id\":" + id + ",\"sold_at\":\"2024-05-" + (10 + id % 20) + "T12:" + (10 + id % 50)
                + ":00\",\"customer_id\":" + id * 7919 % 100_000 + ",\"product\":\"product " + id % 977
                + "\",\"quantity\":" + (1 + id % 9) + ",\"amount\":" + id % 1000 + ".25}";
    }
}
