"""A warehouse's day: deliveries, transfers, counts, rules, limits and what needs goods."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from browser import Console, sku_address
from network import Network
from support.proxy import Fault
from support.shop import Shop, unique
from support.waiting import wait_for_value

PREVIEW = "Before and after"


def choose(console: Console, label: str, warehouse: str) -> None:
    Select(console.field(label)).select_by_value(warehouse)


def scan(console: Console, *skus: str) -> None:
    """Types wherever the focus is, as a scanner does."""
    console.press(*(sku + Keys.ENTER for sku in skus))


def buttons(console: Console) -> list[str]:
    console.wait_until_loaded()
    return console.run("return [...document.querySelectorAll('main button')].map(b => b.innerText)")


def begin_note(console: Console, note: str, *skus: str) -> None:
    console.fill("Delivery note", note)
    choose(console, "Into", "main")
    console.fill("Scan or type a SKU", *(sku + Keys.ENTER for sku in skus))


@pytest.mark.everywhere
def test_a_scanned_note_is_previewed_and_booked_once(console: Console, shop: Shop) -> None:
    tea, game, new, note = shop.new_sku(5), shop.new_sku(0), unique("z"), unique("acme")
    shop.set_rules(game, incoming=10)
    shop.set_rules(tea, "north", incoming=7)
    console.sign_in_as("warehouse", "/receive")
    begin_note(console, note, tea, game)
    console.press(Keys.TAB, "4", Keys.ENTER, new, Keys.ENTER, Keys.TAB)
    scan(console, tea)
    console.see("is not a quantity", ".scan")
    console.see(f"{new} Not known")
    console.driver.refresh()
    console.see("6 units of 3 SKUs")

    # Letters choose in a list, but neither the choice of warehouse nor a button takes a scan.
    console.run("arguments[0].focus()", console.field("Into"))
    console.press("nor", Keys.ENTER)
    assert console.field("Into").get_property("value").startswith("nor")
    assert console.field("Scan or type a SKU").get_property("value") == ""
    choose(console, "Into", "main")
    console.run("arguments[0].focus()", console.field("Into"))
    scan(console, "north-star", tea.upper())
    console.see(f"{tea} exists.", ".line-editor")
    assert console.field("Into").get_property("value") == "main"
    for sku in ("north-star", tea.upper()):
        console.run("arguments[0].click()", console.box(f"Remove {sku}"))
    console.click("Review")
    console.run("arguments[0].focus()", console.control("Book the delivery"))
    scan(console, tea)
    console.see("7 units of 3 SKUs", ".goods-foot")
    assert shop.level(tea) == (5, 0)

    console.fill("Scan or type a SKU", Keys.CONTROL, Keys.ENTER)
    console.see_rows(PREVIEW, sorted([
        [f"{tea} main", "5 → 7", "0", "5 → 7"],
        [f"{game} main", "0 → 4", "10 → 6", "10"],
        [f"{new} main", "0 → 1", "0", "0 → 1"],
    ]))
    for remark in (f"New to the shop\n{new}\n", f"{tea}: north expects 7", f"{game}: 4 of the 10"):
        console.see(remark, "dialog")
    console.click("Book the delivery")
    console.see(f"Booked {note}: 7 units of 3 SKUs into main.", "#toast")
    console.see("No lines yet")
    assert [shop.history(tea)[0][key] for key in ("change_id", "actor")] == [note, "wanda"]
    assert [shop.level(sku)[0] for sku in (tea, game, new)] == [7, 4, 1]


def test_a_note_that_is_already_booked_cannot_be_sent(console: Console, shop: Shop) -> None:
    sku, note = unique("sku"), unique("acme")
    shop.receive(sku, 1, change_id=note, warehouse="main").ok()
    console.go("/receive")
    for typed, skus, refusal in (
        (note, [sku], "This note is already booked, since"),
        (note, [sku], "is already booked, with other details"),
        (note.upper(), [], f"“{note}” is already booked."),
    ):
        begin_note(console, typed, *skus)
        console.click("Review")
        console.see(refusal, "dialog")
        assert "Book the delivery" not in console.text("dialog")
        console.close_dialog()


def test_a_transfer_leaves_held_units_and_counts_once(
    console: Console, shop: Shop, network: Network
) -> None:
    sku, van = shop.new_sku(3), unique("van")
    shop.set_warehouse(van, not_for_sale=True)
    shop.submit(sku, 1)
    console.sign_in_as("warehouse", "/transfer")
    choose(console, "From", "main")
    choose(console, "To", van)
    scan(console, sku, sku, sku)
    console.click("Clear")
    console.click("Undo")
    console.click("Review")
    console.see(f"{sku}: 3 wanted, 2 free.", "dialog")
    console.close_dialog()
    console.fill("Scan or type a SKU", Keys.TAB, "2", Keys.ENTER)
    console.click("Review")
    console.see_rows(PREVIEW, [[f"{sku} main", "3 → 1", "2 → 0"], [f"{sku} {van}", "0 → 2", "0"]])

    trap = network.trap_write(Fault.CUT_REPLY)
    console.click("Move the goods")
    console.see("not known whether this went through", "dialog")
    trap.lift()
    scan(console, sku)
    console.fill("Scan or type a SKU", Keys.CONTROL, Keys.ENTER)
    console.click("Send again")
    console.see(f"Moved 2 units of 1 SKU from main to {van}.", "#toast")
    console.see("1 unit of 1 SKU", ".goods-foot")
    assert (shop.level(sku), shop.level(sku, van)) == ((1, 1), (2, 0))


def test_taking_held_units_warns_first_and_tells_the_amount(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(10)
    shop.submit(sku, 8)
    console.sign_in_as("warehouse", sku_address(sku))
    assert buttons(console) == ["Count", "Adjust stock"]
    console.adjust("Remove", 3)
    console.see("This takes 1 unit that orders hold in main.", "dialog")
    console.see_rows(PREVIEW, [[f"{sku} main", "10 → 7", "2 → 0"]])
    assert shop.level(sku) == (10, 8)
    # Another key comes first, or a quick second Enter would count as a double press.
    console.field("Reason").send_keys(Keys.END, Keys.ENTER)
    console.see("by -3. It has 7 on hand in main. Orders hold 8, which is 1 more", "#toast")

    console.click("Count")
    console.fill("Units counted", "2")
    console.see("This takes 5 units that orders hold in main.", "dialog")
    console.press(Keys.ENTER)
    console.see(f"Counted 2 of {sku}, a change of -5.", "#toast")
    assert shop.level(sku) == (2, 8)


def test_rules_send_only_what_was_changed(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(0)
    shop.set_rules(sku, incoming=10)
    console.sign_in_as("admin", sku_address(sku))
    console.click("Set rules")
    console.fill("Expects", "10", Keys.ENTER)
    console.see("You have changed no rule.", "dialog")
    shop.receive(sku, 6).ok()
    console.fill("Expects", "12")
    console.see("“Expects” was 10, and is now 4.", "dialog")
    console.fill("Expects", "10")
    console.fill("Keep back", "2")
    console.see_rows(PREVIEW, [[f"{sku} main", "6", "4", "10 → 8"]])
    console.press(Keys.ENTER)
    console.see("It has 8 for sale in main.", "#toast")
    assert [shop.levels(sku)["main"][key] for key in ("incoming", "keep_back")] == [4, 2]


def test_a_limit_is_set_listed_and_lifted(console: Console, shop: Shop) -> None:
    sku = unique("!limited")
    shop.count(sku, 9)
    console.sign_in_as("admin", sku_address(sku))
    console.click("Set a limit")
    console.fill("Units for each customer", "2")
    console.see("can then buy 2 of the 9 for sale", "dialog")
    console.press(Keys.ENTER)
    console.see("Each customer may have 2 units.")
    console.click("Warehouses")
    console.see(f"{sku}\t2", "[aria-label^=Limits]")
    console.click(sku)
    console.click("Lift limit")
    console.see("all that is for sale: 9 units", "dialog")
    console.click("Lift the limit")
    console.see("No limit for each customer.")
    assert shop.availability(sku)["per_customer"] == 0


def test_a_warehouse_is_added_set_and_looked_into(console: Console, shop: Shop) -> None:
    yard, sku = unique("yard"), shop.new_sku(1)
    console.sign_in_as("admin", "/warehouses")
    console.click("Add a warehouse")
    console.fill("Its goods are", "Not")
    for name, refusal in (("main", "main exists already"), ("Main", "is spelt like")):
        console.fill("Name", name, Keys.ENTER)
        console.see(refusal, "dialog [role=alert]")
    console.fill("Name", yard, Keys.ENTER)
    console.see(f"{yard} is not for sale, with priority 0.", "#toast")

    console.wait_until_loaded()
    console.driver.find_element("css selector", f"[aria-label='Edit {yard}']").click()
    console.fill("Its goods are", "For")
    console.see("Everything here goes on sale", "dialog")
    shop.set_warehouse(yard, priority=-5)
    console.field("Priority").send_keys(Keys.END, Keys.ENTER)
    console.see(f"{yard} is for sale, with priority -5.", "#toast")
    shop.count(sku, 4, yard)
    console.click(yard)
    console.see_rows("Levels", [[sku, yard, "4", "0", "4"]])


def test_a_viewer_sees_levels_go_low_and_short_and_can_do_nothing(
    console: Console, shop: Shop
) -> None:
    sku = unique("!needy")
    shop.count(sku, 5)
    shop.set_rules(sku, low_at=2)
    console.sign_in_as("viewer", "/attention")
    console.wait_until_loaded()

    def listed() -> list[str]:
        return [card for card in ("Low", "Short") for row in console.rows(card) if row[0] == sku]

    assert listed() == []
    shop.submit(sku, 3)
    wait_for_value(listed, ["Low"], "the lists")
    shop.count(sku, 1)
    wait_for_value(listed, ["Short"], "the lists")
    for address in (sku_address(sku), "/warehouses"):
        console.go(address)
        assert buttons(console) == []


def test_a_phone_shows_the_role_and_the_lines(console: Console, shop: Shop) -> None:
    console.resize(375, 740)
    console.sign_in_as("warehouse", "/receive")
    begin_note(console, "note", "a", "b", "c")
    console.see("3 units of 3 SKUs")
    assert console.run("""
        scrollTo(0, 0);
        const box = (selector) => document.querySelector(selector).getBoundingClientRect();
        return [box(".line-editor").bottom <= box(".goods-foot").top,
            [...document.querySelectorAll("#caller, #caller > *")]
                .every((each) => each.scrollWidth <= each.clientWidth)];
    """) == [True, True]
