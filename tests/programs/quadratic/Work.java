// One method for each fix. ../performance.rs says how it is run.

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

public class Work {
    static class Row {
        String id;
        int position;

        public String toString() {
            return id + "@" + position;
        }
    }

    public static Object setBeside(List<Row> orders, List<Row> users) {
        List<String> kept = new ArrayList<>();
        for (Row order : orders) {
            if (!kept.contains(order.id)) {
                kept.add(order.id);
            }
        }
        return kept;
    }

    public static Object mapForJoin(List<Row> orders, List<Row> users) {
        List<String> pairs = new ArrayList<>();
        for (Row order : orders) {
            for (Row user : users) {
                if (user.id.equals(order.id)) {
                    pairs.add(order + " " + user);
                    if (user.position % 2 == 1) {
                        break;
                    }
                }
            }
        }
        return pairs;
    }

    public static Object dequeTake(List<Row> orders, List<Row> users) {
        List<Row> taken = new ArrayList<>();
        List<Row> queue = new ArrayList<>(orders);
        while (!queue.isEmpty()) {
            Row order = queue.remove(0);
            taken.add(order);
            if (order != null && order.position % 2 == 1) {
                queue.add(null);
            }
        }
        return taken;
    }

    public static Object dequeInsert(List<Row> orders, List<Row> users) {
        List<Row> result = new ArrayList<>();
        for (Row order : orders) {
            result.add(0, order);
        }
        return result;
    }

    public static Object stringBuilder(List<Row> orders, List<Row> users) {
        String text = "ids:";
        for (Row order : orders) {
            text += order.position + 1;
            text = text + "," + order.id;
        }
        return text;
    }

    static List<Row> rows(int count, long step) {
        List<Row> made = new ArrayList<>();
        for (int position = 0; position < count; position++) {
            Row row = new Row();
            row.id = "n" + position * step % count / 2;
            row.position = position;
            made.add(row);
        }
        return made;
    }

    static void run(String[] args, String name, BiFunction<List<Row>, List<Row>, Object> work) {
        int size = Integer.parseInt(args[0]);
        if (args.length == 1) {
            System.out.println(name + " " + work.apply(rows(size, 7), rows(size / 2, 3)));
        } else if (args[1].equals(name)) {
            // Keeps the loading of classes out of the time.
            work.apply(rows(10, 7), rows(5, 3));
            List<Row> orders = rows(size, 7);
            List<Row> users = rows(size / 2, 3);
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            work.apply(orders, users);
            System.out.println((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9);
        }
    }

    public static void main(String[] args) {
        run(args, "setBeside", Work::setBeside);
        run(args, "mapForJoin", Work::mapForJoin);
        run(args, "dequeTake", Work::dequeTake);
        run(args, "dequeInsert", Work::dequeInsert);
        run(args, "stringBuilder", Work::stringBuilder);
    }
}
