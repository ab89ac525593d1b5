package dev.granary.bench.soak;

import dev.granary.client.GranaryClient;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Moves amounts between accounts of its own, in partitions that it shares with the other tellers. */
final class Teller {
    private static final int ACCOUNTS = 500;
    private static final int TELLERS = 2;

    private final int number;
    private final long seed;
    private final Steps transfers = new Steps();

    private record Transfer(int payer, int payee, int amount) {}

    private Teller(int number, long seed) {
        this.number = number;
        this.seed = seed;
    }

    static List<Teller> all(long seed) {
        return IntStream.range(0, TELLERS)
                .mapToObj(number -> new Teller(number, seed))
                .toList();
    }

    static void createAccounts(GranaryClient client) {
        client.execute("""
                CREATE TABLE accounts (teller NUMBER(2), id NUMBER(6), balance NUMBER(12), step NUMBER(9), PRIMARY KEY (teller, id))
                  PARTITION BY HASH (id) PARTITIONS 3;
                INSERT INTO accounts SELECT MOD(LEVEL, %1$d), FLOOR((LEVEL - 1) / %1$d), 0, 0 FROM dual CONNECT BY LEVEL <= %2$d;
                CREATE MATERIALIZED VIEW tills REFRESH ON COMMIT AS
                  SELECT teller, MAX(step) step, COUNT(*) n, SUM(balance) total, SUM(balance * id) weighted FROM accounts GROUP BY teller""".formatted(TELLERS, TELLERS * ACCOUNTS));
    }

    Runnable mark() {
        return transfers.mark();
    }

    /** One transaction of two or three statements. */
    void transfer(GranaryClient client) {
        transfers.attempt(step -> {
            Transfer transfer = transferAt(step);
            String credit = step % 2 == 0 ? """
                    MERGE INTO accounts a USING (SELECT %2$d id FROM dual) s ON (a.teller = %1$d AND a.id = s.id)
                      WHEN MATCHED THEN UPDATE SET balance = balance + %3$d""" : """
                    DELETE FROM accounts WHERE teller = %1$d AND id = %2$d;
                    INSERT INTO accounts VALUES (%1$d, %2$d, %4$d, 0)""";
            client.withIdempotencyKey("teller %d step %d".formatted(number, step))
                    .execute("UPDATE accounts SET balance = balance - %d, step = %d WHERE teller = %d AND id = %d;"
                                    .formatted(transfer.amount(), step, number, transfer.payer())
                            + credit.formatted(
                                    number,
                                    transfer.payee(),
                                    transfer.amount(),
                                    balancesAfter(step)[transfer.payee()]));
        });
    }

    void checkAccounts(GranaryClient client, BooleanSupplier current) {
        String query =
                "SELECT MAX(step) OVER (), id, balance FROM accounts WHERE teller = %d ORDER BY id".formatted(number);
        check(client, query, current, step -> {
            long[] balances = balancesAfter(step);
            return IntStream.range(0, ACCOUNTS)
                    .mapToObj(id -> List.of(step, (long) id, balances[id]))
                    .toList();
        });
    }

    void checkView(GranaryClient client, BooleanSupplier current) {
        check(client, "SELECT step, n, total, weighted FROM tills WHERE teller = " + number, current, step -> {
            long[] balances = balancesAfter(step);
            return List.of(List.of(
                    step,
                    (long) ACCOUNTS,
                    0L,
                    IntStream.range(0, ACCOUNTS)
                            .mapToLong(id -> id * balances[id])
                            .sum()));
        });
    }

    /** The query's first value is the last step that it shows. */
    private void check(
            GranaryClient client, String query, BooleanSupplier current, LongFunction<List<List<Long>>> rowsAfter) {
        Supplier<Steps.Span> allowed = transfers.watch(current);
        List<List<Long>> rows = Rows.of(client, query);
        long step = rows.isEmpty() ? -1 : rows.get(0).get(0);
        allowed.get().require(query, step);
        Rows.require(query, rows, rowsAfter.apply(step));
    }

    private long[] balancesAfter(long lastStep) {
        long[] balances = new long[ACCOUNTS];
        for (long step = 1; step <= lastStep; step++) {
            Transfer transfer = transferAt(step);
            balances[transfer.payer()] -= transfer.amount();
            balances[transfer.payee()] += transfer.amount();
        }
        return balances;
    }

    private Transfer transferAt(long step) {
        SplittableRandom random = new SplittableRandom((seed * TELLERS + number) * 1_000_000_007 + step);
        int payer = random.nextInt(ACCOUNTS);
        return new Transfer(payer, (payer + random.nextInt(1, ACCOUNTS)) % ACCOUNTS, random.nextInt(1, 1000));
    }
}
