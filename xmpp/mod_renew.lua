-- Has the certificate issued afresh while the server runs, long before it expires. Open connections stay.

local command = module:get_option_string("renew_command");
local period = module:get_option_number("renew_after");
local pause = math.min(period, 3600);
local issued = os.time();

module:add_timer(pause, function()
	if os.time() - issued >= period then
		if os.execute(command) then
			issued = os.time();
			prosody.reload_config();
		else
			module:log("error", "The certificate could not be renewed; see whether the disk is full");
		end
	end
	return pause;
end);
