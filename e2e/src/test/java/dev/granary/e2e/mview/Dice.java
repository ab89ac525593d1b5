package dev.granary.e2e.mview;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Seeded choices. */
public record Dice(Random random) {
    public int below(int limit) {
        return random.nextInt(limit);
    }

    public boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    public <T> T one(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    public String one(String... choices) {
        return one(List.of(choices));
    }

    /** From none to {@code most}, all different. */
    public List<String> some(int most, List<String> choices) {
        List<String> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, Math.min(below(most + 1), shuffled.size()));
    }

    public String numberOrNull(int limit) {
        return oneIn(8) ? "NULL" : String.valueOf(below(limit));
    }
}
